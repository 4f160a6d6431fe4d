export { Check, OptionField } from "./field";
export { KeepMetadata, OptionsForm } from "./form";
export { type Fault, givenValues, type Option, type Values } from "./values";
