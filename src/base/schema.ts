import { unique } from "./collections.ts";
import { didYouMean } from "./text.ts";

interface SchemaError {
  instancePath: string;
  keyword: string;
  message?: string;
  params: Record<string, unknown>;
  parentSchema?: { properties?: object; description?: string };
}

/** A precompiled ajv validator. */
export interface Validator {
  (value: unknown): boolean;
  errors?: SchemaError[] | null;
}

/** Every way in which a value breaks its schema, each naming the field. */
export function problemsWith(validate: Validator, value: unknown): string[] {
  if (validate(value)) return [];
  const errors = validate.errors ?? [];
  const choices = new Set(errors.filter(({ keyword }) => keyword === "anyOf").map(({ instancePath }) => instancePath));
  const specific = errors.filter(({ keyword }) => keyword !== "if" && keyword !== "anyOf");
  // Where a field has several forms, "not the other form" says nothing beside a fault in the form that was used.
  const telling = specific.filter(({ keyword, instancePath }) => keyword !== "type" || !choices.has(instancePath));
  return unique((telling.length > 0 ? telling : specific).map(describe));
}

function describe({ instancePath, keyword, message, params, parentSchema }: SchemaError): string {
  const field = instancePath.slice(1).replaceAll("/", ".").replaceAll("~1", "/");
  const name = field || "the top level";
  if (keyword === "additionalProperties") {
    const key = String(params.additionalProperty);
    const hint = didYouMean(key, Object.keys(parentSchema?.properties ?? {}));
    return `unknown key "${field ? `${field}.` : ""}${key}".${hint}`;
  }
  if (keyword === "enum") return `${name} must be one of: ${(params.allowedValues as unknown[]).join(", ")}`;
  if (keyword === "const") return `${name} must be ${JSON.stringify(params.allowedValue)}`;
  if (keyword === "pattern" && parentSchema?.description) return `${name} is not valid. ${parentSchema.description}`;
  return `${name} ${message}`;
}
