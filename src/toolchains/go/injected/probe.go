// verdict adds this code to the standard package os while it traces. Go's own -test.testlogfile starts too late to see
// what init functions and TestMain read, and does not tell a child process from a file.

package os

import (
	"internal/testlog"
	"runtime"
	"syscall"
)

type verdictLogger struct {
	file string
	// The folder in which the test binary started, which is its package's.
	folder string
}

func init() {
	file, _ := syscall.Getenv("VERDICT_TRACE")
	if file == "" {
		return
	}
	// A child of the test is not followed.
	syscall.Unsetenv("VERDICT_TRACE")
	folder, _ := syscall.Getwd()
	logger := verdictLogger{file, folder}
	logger.write("start", "")
	testlog.SetLogger(logger)
}

func (verdictLogger) Getenv(string) {}

func (logger verdictLogger) Stat(name string) { logger.write("stat", name) }

func (logger verdictLogger) Chdir(name string) { logger.write("stat", name) }

func (logger verdictLogger) Open(name string) {
	kind := "open"
	if caller, _, _, ok := runtime.Caller(2); ok && runtime.FuncForPC(caller).Name() == "os.StartProcess" {
		kind = "exec"
	}
	logger.write(kind, name)
}

// A record is three fields, each ended by a zero byte.
func (logger verdictLogger) write(kind, name string) {
	if name == "" || name[0] != '/' {
		current, _ := syscall.Getwd()
		name = current + "/" + name
	}
	for index := 0; index < len(name); index++ {
		if name[index] == 0 {
			return
		}
	}
	descriptor, err := syscall.Open(logger.file, syscall.O_WRONLY|syscall.O_APPEND|syscall.O_CLOEXEC, 0)
	if err == nil {
		syscall.Write(descriptor, []byte(logger.folder+"\x00"+kind+"\x00"+name+"\x00"))
		syscall.Close(descriptor)
	}
}
