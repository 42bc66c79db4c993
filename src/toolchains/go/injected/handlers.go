// Added beside breaks.go where a package uses net/http. A handler's result is the response that it writes.
package PACKAGE_NAME

import (
	verdictHTTP "net/http"
	verdictRuntime "runtime"
	verdictStrings "strings"
)

type verdictWriter struct {
	verdictHTTP.ResponseWriter
	isSent bool
}

// serve puts a writer that breaks the response in place of the handler's. The handler defers the function that it gives.
func (call verdictCall) serve(writer *verdictHTTP.ResponseWriter) func() {
	call.log("value")
	broken := &verdictWriter{ResponseWriter: *writer, isSent: call.What != "result"}
	if call.What == "result" {
		*writer = broken
	} else if call.What == "nothing" {
		*writer = verdictSink{}
	}
	return func() {
		// A server recovers from a panic, and the test's failed request would pass for an assertion.
		if caller, _, _, _ := verdictRuntime.Caller(1); verdictRuntime.FuncForPC(caller).Name() == "runtime.gopanic" {
			call.note("process", "crashed")
		} else {
			broken.WriteHeader(200)
		}
	}
}

// WriteHeader makes the status one more, and gives the headers other values.
func (writer *verdictWriter) WriteHeader(status int) {
	if writer.isSent || status < 200 || writer.ResponseWriter == nil {
		return
	}
	writer.isSent = true
	for name, values := range writer.Header() {
		if name != "Content-Length" && name != "Transfer-Encoding" && len(values) > 0 {
			writer.Header()[name] = []string{string(verdictShift([]byte(verdictStrings.Join(values, ", "))))}
		}
	}
	writer.ResponseWriter.WriteHeader(status + 1)
}

func (writer *verdictWriter) Write(body []byte) (int, error) {
	writer.WriteHeader(200)
	return writer.ResponseWriter.Write(verdictShift(body))
}

func (writer *verdictWriter) Flush() {
	writer.WriteHeader(200)
	if flusher, canFlush := writer.ResponseWriter.(verdictHTTP.Flusher); canFlush {
		flusher.Flush()
	}
}

type verdictSink verdictHTTP.Header

func (sink verdictSink) Header() verdictHTTP.Header { return verdictHTTP.Header(sink) }
func (verdictSink) Write(body []byte) (int, error)  { return len(body), nil }
func (verdictSink) WriteHeader(int)                 {}
func (verdictSink) Flush()                          {}

// verdictShift gives other letters and digits. The length stays, as a header may announce it, and JSON stays JSON.
func verdictShift(text []byte) []byte {
	other := append([]byte(nil), text...)
	isJSON, isQuoted := len(text) > 0 && (text[0] == '{' || text[0] == '['), false
	for index := 0; index < len(other); index++ {
		switch c := other[index]; {
		case isJSON && c == '\\':
			if index++; index < len(other) && other[index] == 'u' {
				index += 4
			}
		case c == '"':
			isQuoted = !isQuoted
		case c >= '0' && c < '9', (!isJSON || isQuoted) && c|32 >= 'a' && c|32 < 'z':
			other[index]++
		}
	}
	return other
}
