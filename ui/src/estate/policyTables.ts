import policy from "./policy.schema.json";

interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
}

interface PolicyTable {
  /** As it is written in `policy.toml`. */
  name: string;
  about: string;
  rows: Array<[key: string, otherwise: string, meaning: string]>;
}

const shown = (value: unknown): string => (value == null ? "none" : JSON.stringify(value));

function rowsOf({ properties = {}, required = [] }: Schema): PolicyTable["rows"] {
  return Object.entries(properties).map(([key, { default: value, description = "" }]) => {
    // A default that depends on another key can only be told in words.
    const [meaning = "", derived] = description.split(/\sLeft out, it is (.*)\.$/s);
    return [key, required.includes(key) ? "required" : (derived ?? shown(value)), meaning];
  });
}

/** The keys of `policy.toml`, by table. A table's first sentence says what it is about. */
export function policyTables(): PolicyTable[] {
  return Object.entries<Schema>(policy.properties).map(([key, schema]) => {
    const { description = "", properties, items, additionalProperties: each } = schema;
    const [about = "", meaning = ""] = description.split(/\.(?:\s(.*)|$)/s);
    if (properties) return { name: `[${key}]`, about, rows: rowsOf(schema) };
    if (items?.properties) return { name: `[[${key}]]`, about, rows: rowsOf(items) };
    if (typeof each !== "object") return { name: key, about, rows: [[key, shown(schema.default), meaning]] };
    if (each.properties) return { name: `[${key}."model"]`, about, rows: rowsOf(each) };
    return { name: `[${key}]`, about, rows: [["any role", "none", meaning]] };
  });
}
