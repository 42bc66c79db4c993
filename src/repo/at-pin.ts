import type { Settings } from "../generated/settings.ts";
import type { Pin } from "./git/pin.ts";
import { Pins } from "./git/pins.ts";
import type { Project } from "./project.ts";

class FixedPins extends Pins {
  readonly #pin: Pin;

  constructor(project: Project, pin: Pin) {
    super(project.repository, project.isSource);
    this.#pin = pin;
  }

  override async head(): Promise<Pin> {
    return this.#pin;
  }

  override async workingTree(): Promise<Pin> {
    return this.#pin;
  }
}

/** Lets a gate read its subjects as if this pin were checked out and committed. */
export function projectAt(project: Project, pin: Pin, settings: Settings = project.settings): Project {
  return { ...project, settings, pins: new FixedPins(project, pin) };
}
