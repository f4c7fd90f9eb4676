package chconn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ch2hive/export/fault"
)

// guard is a setting that can cut a result short, make it stale or change its values, without an error.
type guard struct {
	safe string
	// limits are the settings that must be set for this one to matter. With none, it always does.
	limits []string
	// masked ones look unset in system.settings, so they are always sent. A read-only user's query fails if that changes them.
	masked bool
}

var guards = map[string]guard{
	"result_overflow_mode":       {safe: "throw", limits: []string{"max_result_rows", "max_result_bytes"}},
	"read_overflow_mode":         {safe: "throw", limits: []string{"max_rows_to_read", "max_bytes_to_read"}},
	"read_overflow_mode_leaf":    {safe: "throw", limits: []string{"max_rows_to_read_leaf", "max_bytes_to_read_leaf"}},
	"timeout_overflow_mode":      {safe: "throw", limits: []string{"max_execution_time"}},
	"timeout_overflow_mode_leaf": {safe: "throw", limits: []string{"max_execution_time_leaf"}},
	"group_by_overflow_mode":     {safe: "throw", limits: []string{"max_rows_to_group_by"}},
	"sort_overflow_mode":         {safe: "throw", limits: []string{"max_rows_to_sort", "max_bytes_to_sort"}},
	"set_overflow_mode":          {safe: "throw", limits: []string{"max_rows_in_set", "max_bytes_in_set"}},
	"join_overflow_mode":         {safe: "throw", limits: []string{"max_rows_in_join", "max_bytes_in_join"}},
	"transfer_overflow_mode":     {safe: "throw", limits: []string{"max_rows_to_transfer", "max_bytes_to_transfer"}},
	"distinct_overflow_mode":     {safe: "throw", limits: []string{"max_rows_in_distinct", "max_bytes_in_distinct"}},

	"limit":                    {safe: "0", masked: true},
	"offset":                   {safe: "0", masked: true},
	"additional_result_filter": {safe: "", masked: true},
	"additional_table_filters": {safe: "{}"},
	"parallel_replicas_count":  {safe: "0"},
	"skip_unavailable_shards":  {safe: "0"},
	"use_query_cache":          {safe: "0"},
	"apply_deleted_mask":       {safe: "1"},

	"empty_result_for_aggregation_by_empty_set": {safe: "0"},
	"aggregate_functions_null_for_empty":        {safe: "0"},
	"date_time_output_format":                   {safe: "simple"},
	"describe_include_subcolumns":               {safe: "0"},
	"describe_include_virtual_columns":          {safe: "0"},
	"describe_compact_output":                   {safe: "0"},

	"output_format_native_encode_types_in_binary_format": {safe: "0"},
}

// hintNames are the settings that a Request may ask for.
var hintNames = []string{
	"max_block_size", "final", "do_not_merge_across_partitions_select_final", "fallback_to_stale_replicas_for_distributed_queries",
}

// watchedSettings lists the settings whose values Connect asks for.
func watchedSettings() []string {
	names := append([]string{"readonly", "max_replica_delay_for_distributed_queries"}, hintNames...)
	for name, g := range guards {
		names = append(append(names, name), g.limits...)
	}
	slices.Sort(names)
	return names
}

// pin returns the job's settings together with those that undo what is unsafe in the user's profile.
// The profile holds the values in force, of the settings that the server has.
func pin(job, profile map[string]string) (map[string]string, error) {
	settings := maps.Clone(job)
	for _, name := range slices.Sorted(maps.Keys(guards)) {
		g := guards[name]
		value, known := profile[name]
		if asked, ok := job[name]; ok && g.masked {
			value = asked
		}
		if known && g.masked {
			settings[name] = g.safe
		}
		limit := slices.IndexFunc(g.limits, func(limit string) bool { return strings.Trim(profile[limit], "0.") != "" })
		if !known || value == g.safe || len(g.limits) > 0 && limit < 0 {
			continue
		}
		found := fmt.Sprintf("%s=%s", name, value)
		if limit >= 0 {
			found += fmt.Sprintf(" with %s=%s", g.limits[limit], profile[g.limits[limit]])
		}
		if _, asked := job[name]; asked {
			return nil, fault.Usage.Errorf("the setting %s can change a result without an error. Fix: take it out of the job's settings and the URL", found)
		}
		if profile["readonly"] == "1" {
			return nil, fault.Refused.Errorf("the user's profile has %s, which can change a result without an error, and readonly=1 forbids undoing it. Fix: set %s='%s' or readonly=2 in the profile", found, name, g.safe)
		}
		settings[name] = g.safe
	}
	return settings, nil
}
