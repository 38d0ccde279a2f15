import { z } from 'zod';
import { fillPasswords } from '../../cli/fill-passwords';
import { YamlFile } from '../../cli/yaml-file';
import { SETTINGS_FILE_SCHEMA } from '../../core/domain/settings-file';

test("a bare word takes the type that its own channel's protocol gives the field", () => {
  const text = `channels:
  unicom: { protocol: sgip, feeType: 1 }
  mobile: { protocol: cmpp3, feeType: 01 }
  misspelt: { protocol: smp, account: 007, port: 2775 }`;
  const { value } = new YamlFile(text, z.toJSONSchema(SETTINGS_FILE_SCHEMA, { io: 'input' }));
  expect(value).toMatchObject({
    channels: { unicom: { feeType: 1 }, mobile: { feeType: '01' }, misspelt: { account: '007', port: 2775 } },
  });
});

test('every kind of password can come from the environment, and no other field does', () => {
  const text = `channels:
  unicom:
    listenPassword: \${TOKEN}
keywords:
  repair:
    password: \${TOKEN}
    text: \${TOKEN}
pipelines:
  month-end:
    password: \${TOKEN}
  unset:
    password: \${OTHER}
clients:
`;
  const yaml = new YamlFile(text, z.toJSONSchema(SETTINGS_FILE_SCHEMA, { io: 'input' }));
  expect(fillPasswords(yaml, { TOKEN: 'hush' })).toEqual([
    { line: 12, field: 'pipelines.unset.password', message: 'needs OTHER in the environment' },
  ]);
  expect(yaml.value).toMatchObject({
    channels: { unicom: { listenPassword: 'hush' } },
    keywords: { repair: { password: 'hush', text: '${TOKEN}' } },
    pipelines: { 'month-end': { password: 'hush' } },
  });
});
