// The least that answers a request with a query's rows. Given a name after the query, it prepares the statement.
import { createServer } from 'node:http';
import pg from 'pg';

const [text, name] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString: process.env.SHOP });

const server = createServer((request, response) => {
  let body = '';
  request.on('data', (chunk) => {
    body += chunk;
  });
  request.on('end', async () => {
    const { rows } = await pool.query({ name, text, values: [JSON.parse(body).customer] });
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ rows }));
  });
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
