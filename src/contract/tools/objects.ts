import { z } from 'zod';
import { exactLabel, jsonObject, label } from '../fields.js';
import { scopeArgument } from '../scope.js';

export const LONGEST_OBJECT_NAME = 80;
export const MOST_RECORDS = 1000;
export const VALUE_TYPES = ['integer', 'number', 'boolean', 'date', 'text', 'json'] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

/** What is wrong with the name, as the end of a sentence. */
export function faultOfObjectName(name: string): string | undefined {
  if (!/^\p{L}[\p{L}\p{M}\p{Nd}_]*$/u.test(name)) {
    return 'must start with a letter and hold only letters, digits and "_"';
  }
  if (name.length > LONGEST_OBJECT_NAME) {
    return `must have at most ${LONGEST_OBJECT_NAME} characters`;
  }
  const isReserved = /^(entries$|relationships$|fields$|sqlite_)/i.test(name);
  return isReserved ? `must not be ${name}, which is reserved` : undefined;
}

export const objectName = z
  .string()
  .normalize()
  .superRefine((name, context) => {
    const message = faultOfObjectName(name);
    if (message) context.addIssue({ code: 'custom', message, input: name });
  });

const target = z.object({
  source: label.refine(
    (source) => !/^(app|file):/.test(source),
    'must not start with "app:" or "file:", which belong to agents and files',
  ),
  object: objectName,
  scope: scopeArgument,
});

const fieldName = exactLabel.min(1);

export const objectDeclaration = target.extend({
  key: fieldName.describe('The field that identifies a record.'),
  fields: z
    .array(
      z.object({
        name: fieldName,
        type: z.enum(VALUE_TYPES),
        lookup: objectName.optional().describe("The source's object whose keys this field holds."),
      }),
    )
    .min(1),
  geo: z.strictObject({ lat: fieldName, lng: fieldName }).optional(),
});

export const declaredObject = objectDeclaration
  .omit({ scope: true })
  .extend({ mode: z.literal('declared') })
  .meta({ id: 'DeclaredObject' });

export const upsertArguments = target.extend({
  records: z.array(jsonObject).min(1).max(MOST_RECORDS),
});

export const upsertResult = z
  .object({
    object: z.string(),
    entryIds: z.array(z.string()),
    created: z.number(),
    updated: z.number(),
    unchanged: z.number(),
    workflowId: z.string().optional().describe('Absent when nothing changed.'),
    unknownFields: z.array(z.string()).optional(),
  })
  .meta({ id: 'UpsertResult' });

export type UpsertResult = z.output<typeof upsertResult>;
