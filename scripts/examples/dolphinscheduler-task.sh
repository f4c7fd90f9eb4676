#!/bin/sh
# Paste this into a DolphinScheduler shell task, and put your job's name in it.
#
# On saving the workflow, give it a global parameter named ch2hive_date whose value is the day before the
# schedule date: docs/scheduling.md has the expression. As a task's own parameter, or written here, it is
# wrong in a backfill on some versions.
#
# The scheduler logs this script, so keep passwords in the job file's variables or password files.

# shellcheck disable=SC2016 # The scheduler replaces the parameter, not the shell.
exec ch2hive sync statistics --lookback 3 --date '${ch2hive_date}'
