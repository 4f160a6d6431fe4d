window.SwaggerUIBundle({
  url: new URL("../openapi.json", document.currentScript.src).href,
  dom_id: "#reference",
  // Without this, Swagger UI sends the document's address to an online validator.
  validatorUrl: null,
  // The list of schemas starts closed, since the page draws all of it again at every click.
  defaultModelsExpandDepth: 0,
});
