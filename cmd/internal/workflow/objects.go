package workflow

import (
	"encoding/json"
	"fmt"
	"time"
)

// object is a part of the import file. Each has every field of a real export from either line: a version ignores the
// fields that it does not know, but may accept a file that lacks one and then never run it.
type object = map[string]any

// start is the code that a first task waits for.
const start = 0

func definition(name string, locations []object) object {
	parameters := []object{{"prop": dateParameter, "direct": "IN", "type": "VARCHAR", "value": dateExpression}}
	return object{
		"code": 1, "version": 1, "name": name,
		"description":     "Copies the day before the schedule date from ClickHouse to Hive.",
		"globalParams":    embedded(parameters),
		"globalParamList": parameters,
		"globalParamMap":  object{dateParameter: dateExpression},
		"locations":       embedded(locations),
		"flag":            "YES", "releaseState": "OFFLINE", "executionType": "PARALLEL",
		"timeout": 0, "tenantId": -1, "warningGroupId": 0,
	}
}

func task(o Options, code int, name, script string) object {
	return object{
		"code": code, "version": 1, "name": name, "description": "",
		"taskType": "SHELL", "taskExecuteType": "BATCH", "flag": "YES", "isCache": "NO", "taskPriority": "MEDIUM",
		"taskParams": object{
			"rawScript": script, "localParams": []object{}, "resourceList": []object{},
			"dependence": object{}, "waitStartTimeout": object{}, "switchResult": object{},
			"conditionResult": object{"successNode": []int{}, "failedNode": []int{}},
		},
		"workerGroup": o.WorkerGroup, "environmentCode": -1,
		"failRetryTimes": o.Retries, "failRetryInterval": minutes(o.RetryInterval),
		"timeoutFlag": "OPEN", "timeoutNotifyStrategy": "WARNFAILED", "timeout": minutes(o.Timeout),
		"delayTime": 0, "resourceIds": "", "taskGroupId": 0, "taskGroupPriority": 0, "cpuQuota": -1, "memoryMax": -1,
	}
}

func relation(before, after int) object {
	return object{
		"name": "", "processDefinitionVersion": 1,
		"preTaskCode": before, "preTaskVersion": min(before, 1), "postTaskCode": after, "postTaskVersion": 1,
		"conditionType": "NONE", "conditionParams": object{},
	}
}

func schedule(o Options, at time.Time) object {
	s := object{
		"crontab":   fmt.Sprintf("0 %d %d * * ? *", at.Minute(), at.Hour()),
		"startTime": o.From.Format(time.DateOnly) + " 00:00:00",
		"endTime":   o.From.AddDate(100, 0, 0).Format(time.DateOnly) + " 00:00:00",
		// One job's failure must not stop the others.
		"failureStrategy": "CONTINUE", "warningType": "NONE", "warningGroupId": 0,
		"releaseState": "OFFLINE", "processInstancePriority": "MEDIUM", "workerGroup": o.WorkerGroup, "environmentCode": -1,
	}
	if o.Timezone != "" {
		s["timezoneId"] = o.Timezone
	}
	return s
}

// embedded returns JSON for a field that holds it as a string.
func embedded(objects []object) string {
	text, _ := json.Marshal(objects) // Strings and numbers cannot fail.
	return string(text)
}

func minutes(d time.Duration) int { return int((d + time.Minute - 1) / time.Minute) }
