// One small file of each kind that toolc reads, with accents and text of several lines.
import { dump } from 'js-yaml';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const ABOUT = 'Réserve une table au café.';

export const PROJECT = {
  'toolc.yaml': `# Réglages
version: 1
name: sample
scopes:
  BOOK: Réserver une table
toolsets:
  tables: Tables du café
`,
  'tools/_shared.yaml': `Day:
  type: string
  format: date
  description: |
    Le jour, à Zürich.
    Jamais un dimanche.
  default: "2025-01-02"
`,
  'tools/book.yaml': `name: book
description: |
  ${ABOUT}
  Une seule à la fois.
class: write
scopes: [BOOK]
toolsets: [tables]
input:
  type: object
  properties:
    from: { $ref: "_shared.yaml#/Day" }
    to: { $ref: "_shared.yaml#/Day" }
    country: { enum: ["NO", "on", "12:30"] }
    seats: { type: integer, maximum: 12 }
examples:
  - input: { from: "2025-03-04" }
`,
  'tools/menu.json': json({
    name: 'menu',
    description: 'Crêpes et thé.',
    class: 'read',
    scopes: [],
    input: { type: 'object', properties: { price: { type: 'number', maximum: 12.5 } } },
  }),
};

const day = { type: 'string', format: 'date', description: 'Le jour, à Zürich.', enum: ['2025-01-02'] };
const OPENAPI = {
  openapi: '3.0.3',
  info: { title: 'Cafe', version: '2025-01-02' },
  servers: [{ url: 'https://cafe.example.com' }],
  paths: {
    '/tables': {
      get: {
        operationId: 'listTables',
        description: `${ABOUT}\nUne seule à la fois.\n`,
        parameters: ['from', 'to'].map((name) => ({ name, in: 'query', schema: day })),
        responses: { 200: { description: 'Les tables' } },
      },
    },
  },
};

/** The kind of import and the text, by file name. */
export const SOURCES = {
  'cafe.json': ['openapi', json(OPENAPI)],
  'cafe.yaml': ['openapi', dump(OPENAPI, { noRefs: true })],
  'list.json': [
    'mcp',
    json({
      tools: [
        {
          name: 'get_table',
          description: ABOUT,
          annotations: { readOnlyHint: true },
          inputSchema: { type: 'object', properties: { day } },
        },
      ],
    }),
  ],
  'cafe.graphql': [
    'graphql',
    `type Query {
  """
  ${ABOUT}
  Une seule à la fois.
  """
  table("Le numéro" id: ID!): String
}
`,
  ],
  'cafe.proto': [
    'proto',
    `syntax = "proto3";
package cafe;

message Table {
  // Le numéro,
  // près de la fenêtre.
  string id = 1;
}

service Cafe {
  /*
   * ${ABOUT}
   * Une seule à la fois.
   */
  rpc GetTable(Table) returns (Table);
}
`,
  ],
  'cafe.wsdl': [
    'wsdl',
    `<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:cafe" targetNamespace="urn:cafe">
  <message name="Table"><part name="id" type="xs:int"/></message>
  <portType name="Cafe">
    <operation name="GetTable">
      <documentation>${ABOUT}
Une seule à la fois.</documentation>
      <input message="t:Table"/><output message="t:Table"/>
    </operation>
  </portType>
  <binding name="Binding" type="t:Cafe">
    <soap:binding style="rpc" transport="http://schemas.xmlsoap.org/soap/http"/>
    <operation name="GetTable">
      <soap:operation soapAction="urn:GetTable"/>
      <input><soap:body use="literal" namespace="urn:cafe"/></input>
      <output><soap:body use="literal" namespace="urn:cafe"/></output>
    </operation>
  </binding>
  <service name="Cafe"><port name="Cafe" binding="t:Binding"><soap:address location="https://cafe.example.com"/></port></service>
</definitions>
`,
  ],
};
