/** Whether one of the operator's entries, `host` or `host:port`, covers an http or https URL. No port allows every port. */
export function isHostAllowed(url: URL, allowedHosts: readonly string[]): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const names = [url.hostname, `${url.hostname}:${port}`];
  return allowedHosts.some((entry) => names.includes(entry.toLowerCase()));
}
