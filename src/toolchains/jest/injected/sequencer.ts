import { isRequested } from "../../injection/reporter.ts";
import { tracer } from "../../tracing/probe.ts";
import { projectSequencer } from "../project-sequencer.ts";

type TestFiles = { path: string }[];

const loaded = require(projectSequencer.file);
const Sequencer: new () => { sort(files: TestFiles): TestFiles } = loaded.default ?? loaded;

/** A sequencer sees the files after the command's own filters and `--shard`, so this can only leave some out. */
export default class extends Sequencer {
  override sort(files: TestFiles): TestFiles {
    tracer?.resume();
    return super.sort(files.filter(({ path }) => isRequested(path)));
  }
}
