/** What a source says of an operation beside its name, its effect and its schemas. */
export interface Evidence {
  /** Its HTTP method, in lower case. */
  method?: string;
  /** Its path as written. A query or a fragment in it may name the action: `/#Action=ListBins`. */
  path?: string;
  /** The title of the API that it is part of. */
  api?: string;
  /** The scopes that its own security asks for. */
  scopes?: string[];
  /** The same action is offered by POST too, so a GET promises nothing. */
  isAlsoPosted?: boolean;
  /** Its path has a GET that does something else. */
  isBesideGet?: boolean;
  /** It answers 201. */
  answersCreated?: boolean;
  /** What a reply that has no `output` holds, such as one in XML or one that only an example shows. */
  reply?: Reply;
  /** As a `read` it cannot change anything, whatever its words say, since its database would refuse. */
  isHeldToReading?: boolean;
  /** What the source claims, as MCP's annotations do. A claim can make a class stricter, and proves none alone. */
  hints?: { readOnly?: boolean; destructive?: boolean };
}

export interface Reply {
  schema: unknown;
  /** What a `$ref` in it refers to. */
  resolve(ref: string): unknown;
}
