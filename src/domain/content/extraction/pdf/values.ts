const NUMBER =
  /^[([<>≤≥~≈±+−–-]{0,2} ?[$€£¥₹]? ?[(−-]?[.,]?\d[\d.,:'’/ –-]{0,30}(?:[%‰$€£)\]*]{0,3}|[CD]R|[kKM]|bn)$/;
/** Money with a currency's code. It needs cents, as `USD 1000` may name a column's unit. */
const CODED_MONEY =
  /^[A-Z]{3} ?[−-]?\d[\d.,'’` ]{0,20}[.,]\d\d$|^[−-]?\d[\d.,'’` ]{0,20}[.,]\d\d ?[A-Z]{3}$/;
const PLACEHOLDER = /^(?:[-–—.:…]{1,3}|n[./]?a\.?)$/i;

/** Whether the text is a number, or stands for a missing one. */
export function isValue({ text }: { text: string }): boolean {
  return NUMBER.test(text) || CODED_MONEY.test(text) || PLACEHOLDER.test(text);
}

/** A value that would not name a column, as a year, a date or a range might. */
export function isAmount(line: { text: string }): boolean {
  return (
    isValue(line) &&
    !/^(?:19|20)\d\d\**$|\d ?[-–/] ?\d|^\(\d\)$|^[<>≤≥]|\d\.\d+\.\d/.test(line.text)
  );
}
