import { refuse } from './limits';

export const SAVE_AS = 'open it in Excel or WPS and save it as "Excel Workbook (.xlsx)" or "CSV UTF-8"';

const FOREIGN: [RegExp, string][] = [
  [/^%PDF-/, 'is a PDF document, not a spreadsheet; ask for the list as xlsx or CSV'],
  [/^(\x89PNG|\xff\xd8\xff|GIF8[79]a)/, 'is a picture, not a spreadsheet; ask for the list as xlsx or CSV'],
  // eslint-disable-next-line no-control-regex
  [/^(\x1f\x8b|Rar!|7z\xbc\xaf)/, 'is a compressed archive; unpack it, and upload the xlsx or CSV file inside'],
  [
    /^(\xef\xbb\xbf)?\s*(<(!doctype|\?xml|html|table|meta|head)|MIME-Version:)/i,
    `is a web page or XML, which some systems export under the name .xls; ${SAVE_AS}`,
  ],
  [/^(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"/, 'is JSON, not a spreadsheet; upload an xlsx or CSV file'],
  [
    /^--\S+\r\ncontent-(disposition|type):/i,
    'is wrapped in a multipart form; send its bytes as the whole request body, as curl --data-binary does',
  ],
];

/** Tells the format from a file's first bytes. */
export function formatOf(start: Buffer | undefined): 'csv' | 'xlsx' {
  if (!start) throw refuse('is empty; upload a CSV or xlsx file with a header and a row for each recipient');
  const text = start.toString('latin1');
  if (text.startsWith('PK\x03\x04') || text.startsWith('PK\x05\x06')) return 'xlsx';
  // Office keeps both old workbooks and encrypted new ones in this container, whose directory may come last.
  if (text.startsWith('\xd0\xcf\x11\xe0'))
    throw refuse(
      start.includes('EncryptedPackage', 0, 'utf16le') || start.includes('EncryptionInfo', 0, 'utf16le')
        ? 'is protected by a password; open it, remove the password (File, Info, Protect Workbook) and save it again'
        : `is an old .xls workbook, or one protected by a password; ${SAVE_AS}, without a password`,
    );
  const foreign = FOREIGN.find(([signature]) => signature.test(text));
  if (foreign) throw refuse(foreign[1]);
  return 'csv';
}
