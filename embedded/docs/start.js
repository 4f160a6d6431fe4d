const url = new URL("../openapi.json", document.currentScript.src).href;

// Without validatorUrl: null, Swagger UI sends the document's address to an online validator.
window.SwaggerUIBundle({ url, dom_id: "#reference", validatorUrl: null });
