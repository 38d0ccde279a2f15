// The API says in English why a row is left out. The common reasons are put into Chinese here; a rare one stays as it is.
import { language } from '../../kit';

const CHINESE: [RegExp, string][] = [
  [/^repeats row (\d+)$/, '与第 $1 行重复'],
  [/^the number is empty;.*/, '号码为空，请补填或删除该行'],
  [/^(.*) is a landline,.*/s, '$1 是固定电话，无法接收短信'],
  [/^(.*) has (\d+) digits where.*/s, '$1 有 $2 位，手机号应为 11 位；境外号码请加 + 和国家代码'],
  [/^(.*) is not a mobile number;.*/s, '$1 不是手机号，请填写 11 位号码'],
  [/^(.*) holds more than one number;.*/s, '$1 含多个号码，请每行只填一个'],
  [
    /^the (?:number|account) (.*) was shortened by Excel,.*/s,
    '$1 已被 Excel 缩写并丢失末位，请将该列设为文本后重新填写',
  ],
  [/^column (.*) is (?:empty|missing)$/s, '$1 列为空'],
  [/^column (.*) is (".*"), which is no value$/s, '$1 列的值 $2 无效'],
  [/^column (.*) makes the text over (\d+) characters$/s, '$1 列使内容超过 $2 字'],
  [/^has (\d+) cells for (\d+) columns;.*/, '该行有 $1 格，而表头为 $2 列；含逗号的内容请加引号'],
];

export function rowFaultText(reason: string): string {
  const found = language === 'en' ? undefined : CHINESE.find(([pattern]) => pattern.test(reason));
  return found ? reason.replace(...found) : reason;
}
