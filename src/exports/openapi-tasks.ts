// What an OpenAPI document gains if one of its tools is a task.
import type { Schema } from '../schema/schema.js';
import { answer, COMPONENT, failures, json, query, record, text } from './openapi-parts.js';
import { MAX_TASK_WAIT_SECONDS, TASK_ROUTES } from './routes.js';

const time = { type: 'string', format: 'date-time' } as const;
const number = { type: 'number' } as const;
const task = { $ref: `${COMPONENT}toolc.Task` };

export const TASK_SCHEMAS: Record<string, Schema> = {
  'toolc.Task': record(
    {
      id: text,
      name: text,
      status: { type: 'string', enum: ['working', 'input_required', 'completed', 'failed', 'cancelled'] },
      created_at: time,
      updated_at: time,
      expires_at: time,
    },
    { progress: record({ done: number }, { total: number, message: text }) },
  ),
};

export const TASK_STARTED = {
  202: {
    description: 'The call has become a task. Once that is completed, it gives the `data` of the answer 200',
    headers: { Location: { description: 'Where to ask how the task stands', schema: text } },
    content: json(record({ task })),
    links: { task: { operationId: 'get_task', parameters: { id: '$response.body#/task/id' } } },
  },
};

const id = { name: 'id', in: 'path', required: true, schema: text };
const error = {
  allOf: [
    { $ref: `${COMPONENT}toolc.Error` },
    record({ status: { type: 'integer' } }, { retry_after: { type: 'integer' } }),
  ],
};
const responses = {
  ...answer(
    'The task, with `data` if it is completed, or `error` if it has ended otherwise',
    record({ task }, { data: {}, error }),
  ),
  ...failures([400, 401, 404, 429, 503]),
};
const wait = {
  ...query('wait', 'For how many seconds to hold the answer back while the task is working'),
  schema: { type: 'integer', minimum: 0, maximum: MAX_TASK_WAIT_SECONDS },
};

export const TASK_PATHS = {
  [TASK_ROUTES.get.path]: {
    get: { operationId: 'get_task', summary: 'Say how a task stands', parameters: [id, wait], responses },
  },
  [TASK_ROUTES.cancel.path]: {
    post: { operationId: 'cancel_task', summary: 'Ask for a task to be stopped', parameters: [id], responses },
  },
};
