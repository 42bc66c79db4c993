/** The project's own sequencer, which ours extends. Jest 29 gives a sequencer no configuration to read it from. */
export const projectSequencer = { file: "" };
