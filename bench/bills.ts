// Sample traffic. A bill's serial is the end of its number, so the carrier can tell which one it has been given.

const SERIAL_DIGITS = 8;

export interface Bill {
  to: string;
  text: string;
  reference: string;
}

/** One UCS-2 part, different for every customer. */
export function billOf(serial: number): Bill {
  const units = 80 + (serial % 523);
  return {
    to: `138${String(serial).padStart(SERIAL_DIGITS, '0')}`,
    text: `【供电公司】户号${5_100_000_000 + serial}上月用电${units}度，应缴${(units * 0.55).toFixed(2)}元，请按时缴纳。`,
    reference: `bill-${serial}`,
  };
}

export const serialOf = (number: string): number => Number(number.slice(-SERIAL_DIGITS));

/** Something that takes bills, one a request. */
export type SendBill = (serial: number) => Promise<void>;
