//go:build stack && slow

package workflow_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
)

// scheduler is a real DolphinScheduler, driven through its REST API as its web pages do.
type scheduler struct {
	t                  *testing.T
	line, dir          string
	client             http.Client
	session, projectAt string
}

// startScheduler starts one of the lines v2 and v3, whose tasks can reach the given loopback ports.
func startScheduler(t *testing.T, line string, ports ...string) *scheduler {
	dir, err := os.MkdirTemp("", "scheduler") // t.TempDir may be too long for a socket's path
	require.NoError(t, err)
	t.Cleanup(func() {
		stacktest.Script(t, "servers/dolphinscheduler", "down", dir)
		if t.Failed() {
			t.Logf("the scheduler's logs are in %s", dir)
		} else {
			require.NoError(t, os.RemoveAll(dir))
		}
	})
	stacktest.Script(t, "servers/dolphinscheduler", append([]string{"up", dir, line}, ports...)...)

	s := &scheduler{t: t, line: line, dir: dir}
	s.client.Timeout = 2 * time.Minute
	s.client.Transport = &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", filepath.Join(dir, "api.sock"))
	}}
	s.logIn()
	s.createProject()
	return s
}

// send returns the data of an answer, which must report success.
func send[T any](s *scheduler, method, path, contentType string, body io.Reader) T {
	s.t.Helper()
	request, err := http.NewRequest(method, "http://127.0.0.1/dolphinscheduler/"+path, body)
	require.NoError(s.t, err)
	request.Header = http.Header{"Sessionid": {s.session}, "Content-Type": {contentType}}
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	require.Less(s.t, response.StatusCode, http.StatusMultipleChoices, path)
	var answer struct {
		Code int
		Msg  string
		Data T
	}
	require.NoError(s.t, json.NewDecoder(response.Body).Decode(&answer), path)
	require.Zero(s.t, answer.Code, "%s: %s", path, answer.Msg)
	return answer.Data
}

func get[T any](s *scheduler, format string, args ...any) T {
	s.t.Helper()
	return send[T](s, http.MethodGet, fmt.Sprintf(format, args...), "", nil)
}

// post sends a form, given as "name=value" fields.
func (s *scheduler) post(path string, fields ...string) any {
	s.t.Helper()
	form := url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		form.Set(name, value)
	}
	return send[any](s, http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

type (
	item struct {
		ID, Code    int64
		Name, State string
	}
	page struct{ TotalList []item }
)

const firstPage = "pageNo=1&pageSize=100"

func (s *scheduler) logIn() {
	s.session = s.post("login", "userName=admin", "userPassword=dolphinscheduler123").(map[string]any)["sessionId"].(string)
	// Tasks run as the server's own user, but a tenant must still name an account.
	account, err := user.Current()
	require.NoError(s.t, err)
	s.post("tenants", "tenantCode="+account.Username, "queueId=1", "description=")
	s.post("users/update", "id=1", "userName=admin", "userPassword=", "email=admin@example.com", "state=1",
		fmt.Sprint("tenantId=", get[[]item](s, "tenants/list")[0].ID))
}

func (s *scheduler) createProject() {
	s.post("projects", "projectName=test", "description=")
	s.projectAt = fmt.Sprint("projects/", get[page](s, "projects?"+firstPage).TotalList[0].Code)
}

// imported is a workflow in the scheduler.
type imported struct {
	*scheduler
	code int64
	// ended counts the runs that await has returned.
	ended int
}

// importWorkflow imports a file, and puts the workflow and its schedule online.
func (s *scheduler) importWorkflow(name, content string) *imported {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "workflow.json")
	require.NoError(s.t, err)
	_, err = io.WriteString(file, content)
	require.NoError(s.t, err)
	require.NoError(s.t, form.Close())
	send[any](s, http.MethodPost, s.projectAt+"/process-definition/import", form.FormDataContentType(), &body)

	all := get[[]item](s, "%s/process-definition/simple-list", s.projectAt)
	i := slices.IndexFunc(all, func(w item) bool { return strings.HasPrefix(w.Name, name+"_import") })
	require.NotEqual(s.t, -1, i, "%s in %v", name, all)
	w := &imported{scheduler: s, code: all[i].Code}
	s.post(fmt.Sprintf("%s/process-definition/%d/release", s.projectAt, w.code), "releaseState=ONLINE", "name="+name)

	schedules := get[page](s, "%s/schedules?%s&processDefinitionCode=%d", s.projectAt, firstPage, w.code).TotalList
	require.Len(s.t, schedules, 1)
	s.post(fmt.Sprintf("%s/schedules/%d/online", s.projectAt, schedules[0].ID))
	return w
}

func (w *imported) start(fields ...string) {
	w.post(w.projectAt+"/executors/start-process-instance", append(fields, fmt.Sprint("processDefinitionCode=", w.code),
		"failureStrategy=CONTINUE", "warningType=NONE", "warningGroupId=0", "processInstancePriority=MEDIUM",
		"workerGroup=default", "taskDependType=TASK_POST")...)
}

func (w *imported) runNow() { w.start("execType=START_PROCESS", "scheduleTime=") }

// backfill runs the workflow for each schedule date in a range.
func (w *imported) backfill(from, to string) {
	format := map[string]string{
		"v2": "%s 00:00:00,%s 23:59:59",
		"v3": `{"complementStartDate":"%s 00:00:00","complementEndDate":"%s 23:59:59"}`,
	}[w.line]
	w.start("execType=COMPLEMENT_DATA", "runMode=RUN_MODE_SERIAL", "scheduleTime="+fmt.Sprintf(format, from, to))
}

// stop presses the newest run's Stop button.
func (w *imported) stop() {
	runs := w.runs()
	w.post(w.projectAt+"/executors/execute", fmt.Sprint("processInstanceId=", runs[len(runs)-1].ID), "executeType=STOP")
}

func (w *imported) runs() []item {
	runs := get[page](w.scheduler, "%s/process-instances?%s&processDefineCode=%d", w.projectAt, firstPage, w.code).TotalList
	slices.SortFunc(runs, func(a, b item) int { return int(a.ID - b.ID) })
	return runs
}

// await waits for the next run to end in the given state, and returns its tasks.
func (w *imported) await(state string) []item {
	w.t.Helper()
	var run item
	w.poll(func() bool {
		if runs := w.runs(); len(runs) > w.ended {
			run = runs[w.ended]
		}
		return slices.Contains([]string{"SUCCESS", "FAILURE", "STOP"}, run.State)
	})
	w.ended++
	require.Equal(w.t, state, run.State, w.taskLogs())
	return w.tasks(run)
}

func (w *imported) tasks(run item) []item {
	return get[struct{ TaskList []item }](w.scheduler, "%s/process-instances/%d/tasks", w.projectAt, run.ID).TaskList
}

func (s *scheduler) poll(done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for the scheduler\n%s", s.taskLogs())
		}
	}
}

func (s *scheduler) taskLogs() string {
	var all strings.Builder
	_ = filepath.WalkDir(filepath.Join(s.dir, "logs"), func(path string, _ os.DirEntry, _ error) error {
		text, _ := os.ReadFile(path) // directories give nothing
		all.Write(text)
		return nil
	})
	return all.String()
}
