import type { Handler } from '../../generated/types.js';
import { addContact } from '../_workspace/contacts.js';

const createContact: Handler<'create_contact'> = (input, { caller }) => {
  return { contact: addContact(caller, input) };
};

export default createContact;
