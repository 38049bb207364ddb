import type { Handler } from '../../generated/types.js';
import { segmentsOf } from '../_workspace/contacts.js';

const listSegments: Handler<'list_segments'> = (_input, { caller }) => {
  return { segments: segmentsOf(caller) };
};

export default listSegments;
