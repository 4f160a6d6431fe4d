// Without validatorUrl: null, Swagger UI sends the document's address to an online validator.
window.SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null });
