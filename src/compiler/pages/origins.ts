/** Whether one of a policy's origins, whose host may start with `*.`, lets a page load `url`. */
export function isAllowed({ origin, protocol, host }: URL, origins: string[] = []): boolean {
  return origins.some((written) => {
    const allowed = written.toLowerCase();
    const [scheme, parent] = allowed.split('//*');
    return parent === undefined ? allowed === origin : scheme === protocol && host.endsWith(parent);
  });
}
