import { expect, test } from "bun:test";
import { ConvertdError } from "../../src/core/errors";
import { engineRig } from "../support/converter";
import { inputPath } from "../support/folders";

const { run } = await engineRig();

async function blamedInput(names, steps) {
  const scan = async () => Promise.reject(new ConvertdError("malware_detected", "Found."));
  const error = await run(names.map(inputPath), steps, { scan }).catch((thrown) => thrown);
  expect(error.code).toBe("malware_detected");
  return error.details.input;
}

test("malware is blamed on an input only when it can have come from no other", async () => {
  const steps = [{ op: "pack" }, { op: "unpack" }];
  expect(await blamedInput(["bmi.csv"], steps)).toBe(0);
  expect(await blamedInput(["bmi.csv", "notes.md"], steps)).toBeUndefined();
});
