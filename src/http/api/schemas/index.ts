// The shapes of the API's requests and replies. A schema with a title becomes a named component of the OpenAPI document.

export * from "./conversions";
export * from "./files";
export * from "./formats";
export * from "./jobs";
export * from "./values";
export * from "./webhooks";
