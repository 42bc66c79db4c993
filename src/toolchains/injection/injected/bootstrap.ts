// Copied into a run's own folder, so it imports nothing. It finds the run's settings beside itself because task
// runners such as Turborepo drop the variables that they do not know.
const { variables, preload } = require(`${__dirname}/bootstrap.json`);

const { isMainThread, getEnvironmentData } = require("node:worker_threads");

if (isMainThread) {
  Object.assign(process.env, variables);
  require(preload);
} else {
  const tracer = getEnvironmentData("verdict")?.tracer;
  if (tracer) require(tracer);
}
