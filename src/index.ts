export { Refusal } from "./base/errors.ts";
