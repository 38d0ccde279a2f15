import { splitPassword } from '../../cli/backup/tools';

test.each([
  ['postgresql://me:p%40ss@db:5433/sms', 'postgresql://me@db:5433/sms', 'p@ss'],
  ['postgresql://me@db/sms?password=a@/b&sslmode=require', 'postgresql://me@db/sms?sslmode=require', 'a@/b'],
  ['postgresql://me:pw@/sms?host=/run/postgresql', 'postgresql://me@/sms?host=/run/postgresql', 'pw'],
  ['postgresql://me@/sms?host=/run/postgresql', 'postgresql://me@/sms?host=/run/postgresql', ''],
  ['postgresql:///sms', 'postgresql:///sms', ''],
])('pg_dump is given %s without its password', (given, url, password) => {
  expect(splitPassword(given)).toEqual({ url, password });
});
