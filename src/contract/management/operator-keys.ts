import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { API } from '../paths.js';
import { name, password } from './fields.js';
import { apiKey, issuedKey, newKey } from './keys.js';

const KEYS = `${API}/operator/keys` as const;

export const OPERATOR_KEY_ENDPOINTS = defineEndpoints(
  {
    listOperatorKeys: {
      method: 'get',
      path: KEYS,
      summary: 'The operator keys',
      output: z.array(apiKey),
    },
    createOperatorKey: {
      method: 'post',
      path: KEYS,
      summary: 'Create a key that manages every account, organization and container',
      input: z.object({
        name,
        expiresAt: newKey.shape.expiresAt,
        scope: z.null('cannot be given to an operator key').optional().describe('Always refused.'),
        password: password.optional().describe("The operator's. Needed over HTTP."),
      }),
      output: issuedKey,
      status: 201,
    },
    revokeOperatorKey: {
      method: 'delete',
      path: `${KEYS}/:keyId`,
      summary: 'Revoke an operator key and the keys that it created, from the next request on',
      output: apiKey,
    },
    revokeAnyKey: {
      method: 'delete',
      path: `${API}/keys/:keyId`,
      summary: "Revoke anyone's key, of any kind, and the keys that it created",
      output: apiKey,
    },
  },
  { tag: 'Keys' },
);
