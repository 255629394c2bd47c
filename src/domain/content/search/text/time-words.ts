// English wording that asks for a time, and that gives one.

const ASKS = /^\W*when\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date|time)\b/i;
const UNIT = '(?:hour|day|night|week|weekend|month|year|spring|summer|autumn|fall|winter)s?';
const WEEKDAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const MONTH = 'january|february|march|april|june|july|august|september|october|november|december';
const TELLS = new RegExp(
  String.raw`\b(?:yesterday|today|tonight|tomorrow|ago|recently|${WEEKDAY}|${MONTH}|(?:19|20)\d\d` +
    String.raw`|(?:last|next|this|past|for|in) (?:\w{1,12} ){0,2}${UNIT})\b`,
  'i',
);

export function asksForTime(query: string): boolean {
  return ASKS.test(query);
}

export function tellsTime(text: string): boolean {
  return TELLS.test(text);
}
