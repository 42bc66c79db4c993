// Loaded into verdict. It counts the processes that verdict starts, and notes its CPU time and peak memory.
const { ChildProcess } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const seen = { gits: 0, programs: 0, waited: 0 };
let running = 0;
let since = 0;

const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  if (path.basename(options.file) === "git") seen.gits++;
  else {
    seen.programs++;
    if (running++ === 0) since = performance.now();
    this.once("exit", () => {
      if (--running === 0) seen.waited += performance.now() - since;
    });
  }
  return spawn.call(this, options);
};

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  const mb = Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
  fs.writeFileSync(".git/observed.json", JSON.stringify({ ...seen, cpu: (user + system) / 1000, mb }));
});
