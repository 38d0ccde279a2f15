import { encode } from 'iconv-lite';
import { read, xlsx } from './files';
const csv = '手机号,姓名,金额\n13900000001,张三,58.20\n';
test.each([
  csv,
  encode(csv, 'gbk'),
  encode(csv, 'utf16'),
  xlsx([
    ['手机号', '姓名', '金额'],
    [13900000001, '张三', [58.2, 2]],
  ]),
])('reads a list %#', async (file) => {
  expect((await read(file)).rows).toEqual([{ row: 2, cells: ['13900000001', '张三', '58.20'] }]);
});
