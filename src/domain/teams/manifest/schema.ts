import type { JsonType, Schema } from '../../../contract/custom-tools/json-schema.js';
import { isJsonObject, type JsonObject } from '../../../contract/json.js';

export const COMBINATORS = ['anyOf', 'oneOf', 'allOf'] as const;
export const BANNED_NAMES = new Set(['__proto__', 'constructor', 'prototype']);

/** The narrowest type: a whole number is an `integer`. */
export function typeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : (typeof value as JsonType);
}

export function allowsType({ type: allowed }: Schema, type: JsonType): boolean {
  if (allowed === undefined) return true;
  const list = Array.isArray(allowed) ? allowed : [allowed];
  return list.includes(type) || (type === 'integer' && list.includes('number'));
}

export function propertyOf({ properties }: Schema, name: string): Schema | undefined {
  return properties && Object.hasOwn(properties, name) ? properties[name] : undefined;
}

export function codePointLength(text: string): number {
  let length = 0;
  for (let unit = 0; unit < text.length; length++) unit += text.codePointAt(unit)! > 0xffff ? 2 : 1;
  return length;
}

/** A copy with absent properties filled in. Arrays and combinators are never entered. */
export function applyDefaults(schema: Schema, value: JsonObject): JsonObject {
  const filled = { ...value };
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    const own = Object.hasOwn(value, name) ? value[name] : undefined;
    const member = own === undefined ? property.default : own;
    if (member !== undefined) {
      filled[name] =
        property.properties && isJsonObject(member) ? applyDefaults(property, member) : member;
    }
  }
  return filled;
}

/** Whether the schema, or one of its branches, has a property of this name. */
export function declares(schema: Schema, name: string): boolean {
  return (
    propertyOf(schema, name) !== undefined ||
    COMBINATORS.some((keyword) => schema[keyword]?.some((branch) => declares(branch, name)))
  );
}
