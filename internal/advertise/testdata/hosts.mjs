// Reads {schemas, patterns} from standard input, and prints what JavaScript
// hosts would refuse: the validator is the one in the TypeScript SDK.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import formats from "ajv-formats";

const { schemas, patterns } = JSON.parse(readFileSync(0, "utf8"));
const ajv = new Ajv({ strict: false, addUsedSchema: false, code: { optimize: false } });
formats(ajv);
for (const { name, schema, values } of schemas ?? []) {
  try {
    const valid = ajv.compile(schema); // checks the draft-07 metaschema too
    for (const value of values ?? []) {
      if (!valid(value)) console.log(name, ajv.errorsText(valid.errors), JSON.stringify(value));
    }
  } catch (error) {
    console.log(name, error.message);
  }
}
for (const pattern of patterns ?? []) {
  try {
    new RegExp(pattern, "u");
  } catch (error) {
    console.log(error.message);
  }
}
