// verdict adds this code to the standard package os while it traces. Go's own -test.testlogfile starts too late to see
// what init functions and TestMain read, and does not tell a child process from a file.

package os

import (
	"internal/testlog"
	"runtime"
	"sync/atomic"
	"syscall"
)

type verdictLogger struct {
	file string
	// The folder in which the test binary started, which is its package's.
	folder string
}

// The source folder of the standard library, which standard-library.ts fills in.
const verdictLibrary = ""

// Whether the use of the clock, and of random numbers, has been recorded.
var verdictHasClock, verdictHasRandom int32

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

// The hooks of standard-library.ts report here too, with a name that starts with "=".
func (logger verdictLogger) Getenv(name string) {
	switch {
	case name == "=clock":
		logger.writeOnce(&verdictHasClock, "clock")
	case name == "=random":
		logger.writeOnce(&verdictHasRandom, "random")
	case verdictStartsWith(name, "=connect "):
		logger.append("connect", name[len("=connect "):])
	case verdictStartsWith(name, "=listen "):
		logger.append("listen", name[len("=listen "):])
	case name != "*" || verdictIsCalledFromOutside("os."):
		logger.append("variable", name)
	}
}

func (logger verdictLogger) writeOnce(isWritten *int32, kind string) {
	if atomic.LoadInt32(isWritten) == 0 && verdictIsCalledFromOutside("time.", "math/rand", "crypto/rand.") {
		atomic.StoreInt32(isWritten, 1)
		logger.append(kind, "")
	}
}

// Whether the first caller past these packages is not the standard library, which reads the clock for its own ends.
func verdictIsCalledFromOutside(packages ...string) bool {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	_, more := frames.Next()
next:
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		for _, prefix := range append(packages, "os.verdict", "os.(*verdict", "internal/testlog.") {
			if verdictStartsWith(frame.Function, prefix) {
				continue next
			}
		}
		return !verdictIsStandard(frame)
	}
	return false
}

// A frame's file does not tell: -trimpath hides its folder, and the build cache may hold a package that the same Go
// compiled in another place. So the file is looked for in the standard library, under its function's package.
func verdictIsStandard(frame runtime.Frame) bool {
	if verdictStartsWith(frame.File, verdictLibrary) {
		return true
	}
	name, end := frame.Function, -1
	for index := 0; index < len(name) && name[index] != '(' && name[index] != '['; index++ {
		if name[index] == '/' {
			end = -1
		} else if name[index] == '.' && end < 0 {
			end = index
		}
	}
	slash := len(frame.File) - 1
	for slash > 0 && frame.File[slash] != '/' {
		slash--
	}
	return end > 0 && slash > 0 && syscall.Access(verdictLibrary+name[:end]+frame.File[slash:], 0) == nil
}

func verdictStartsWith(text, prefix string) bool {
	return len(text) >= len(prefix) && text[:len(prefix)] == prefix
}

func (logger verdictLogger) Stat(name string) { logger.write("stat", name) }

func (logger verdictLogger) Chdir(name string) { logger.write("stat", name) }

func (logger verdictLogger) Open(name string) {
	kind := "open"
	for depth := 2; depth <= 4; depth++ {
		caller, _, _, _ := runtime.Caller(depth)
		switch runtime.FuncForPC(caller).Name() {
		case "os.StartProcess":
			if depth == 2 {
				kind = "exec"
			}
		case "os.removeAll":
			// It opens the folder above the one that it removes, and does not list it.
			kind = "stat"
		}
	}
	logger.write(kind, name)
}

func (logger verdictLogger) write(kind, name string) {
	if name == "" || name[0] != '/' {
		current, _ := syscall.Getwd()
		name = current + "/" + name
	}
	logger.append(kind, name)
}

// A record is three fields, each ended by a zero byte.
func (logger verdictLogger) append(kind, name string) {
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
