import { Form, Input } from 'antd';
import {
  ActionButton,
  api,
  common,
  defineTexts,
  http,
  IN_ROW,
  PagedTable,
  PlainTable,
  StatusTag,
  useCan,
  type Body,
  type Item,
} from '../../kit';
import { AddButton, EditButton, named, NAME_FIELD, nameTaken, useEditing } from './editor';
import { field, say, text, valuesOf, withChanges, type Values } from './fields';
import { FormDrawer } from './form-drawer';
import { actionsColumn, column, muted, Named, Panel } from './parts';

type Template = Item<'/v1/templates'>;
type Version = Template['versions'][number] & { name: string };

const TONES = { draft: 'warn', approved: 'good', retired: 'idle' } as const;
const stateText = defineTexts<Template['state']>({
  draft: ['Awaits approval', '待审核'],
  approved: ['Approved', '已审核'],
  retired: ['Retired', '已停用'],
});

const FIELDS = [
  field('signature', say('Signature', '签名'), text(), {
    hint: say('Put before the text, in 【】.', '自动加【】并置于正文之前。'),
  }),
  field('description', say('Description', '说明'), text()),
  field('text', common('text'), <Input.TextArea rows={5} showCount />, {
    required: true,
    wide: true,
    hint: say(
      'Write a blank as ${name}. New words make a new version, which needs approval.',
      '变量写作 ${名称}。修改内容会生成新版本，需重新审核。',
    ),
  }),
];

function Wording({ signature, text }: { signature?: string; text: string }) {
  return (
    <div className="wording">
      {signature && `【${signature}】`}
      {text.split(/(\$\{[^${}]+\})/).map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}
    </div>
  );
}

function TemplateForm({ template, onClose }: { template?: Template; onClose: () => void }) {
  const [form] = Form.useForm<Values>();
  const shown = Form.useWatch<Partial<Template> | undefined>([], form);
  async function save({ name = template?.name, ...values }: Values): Promise<void> {
    if (!template && (await http.GET('/v1/templates')).data?.items.some((one) => one.name === name)) throw nameTaken();
    const body = withChanges({}, {}, values) as Body<'/v1/templates/{name}', 'put'>;
    await http.PUT('/v1/templates/{name}', { ...named(String(name)), body });
  }
  return (
    <FormDrawer
      {...{ form, save, onClose }}
      title={template ? `${common('edit')} ${template.name}` : say('Add a template', '添加模板')}
      initial={valuesOf(FIELDS, template)}
      sections={[{ fields: template ? FIELDS : [NAME_FIELD, ...FIELDS] }]}
    >
      {shown?.text && (
        <div className="bubble">
          <Wording signature={shown.signature} text={shown.text} />
        </div>
      )}
    </FormDrawer>
  );
}

/** Names the version, so that what is approved is what was on the screen. */
function Approve({ name, version, state, ...words }: Version) {
  if (state === 'approved') return null;
  return (
    <ActionButton
      {...IN_ROW}
      needs="admin"
      run={() => http.POST('/v1/templates/{name}/approve', named(`${name}@${version}`))}
      done={stateText('approved')}
      confirm={{
        title: say(`Approve version ${version} of ${name}?`, `审核通过 ${name} 的第 ${version} 版？`),
        detail: (
          <div className="bubble">
            <Wording {...words} />
          </div>
        ),
      }}
    >
      {say('Approve', '审核')}
    </ActionButton>
  );
}

function Retire({ reference }: { reference: string }) {
  return (
    <ActionButton
      {...IN_ROW}
      danger
      needs="admin"
      run={() => http.POST('/v1/templates/{name}/retire', named(reference))}
      confirm={{
        title: say(`Retire ${reference}?`, `停用 ${reference}？`),
        detail: say(
          'New messages that ask for it are refused. Those already accepted keep their words.',
          '此后使用它的短信将被拒收；已受理的短信不受影响。',
        ),
      }}
    >
      {say('Retire', '停用')}
    </ActionButton>
  );
}

const stateOf = ({ state }: Pick<Version, 'state'>) => <StatusTag tone={TONES[state]}>{stateText(state)}</StatusTag>;

const VERSION_COLUMNS = [
  column<Version>(say('Version', '版本'), ({ version }) => `v${version}`),
  column<Version>(common('text'), (version) => <Wording {...version} />),
  column<Version>(common('status'), stateOf),
  actionsColumn<Version>((one) => (
    <>
      <Approve {...one} />
      {one.state !== 'retired' && <Retire reference={`${one.name}@${one.version}`} />}
    </>
  )),
];

const COLUMNS = [
  column<Template>(common('name'), ({ name, description }) => <Named name={name} note={description} />),
  column<Template>(say('Newest text', '最新内容'), (template) => <Wording {...template} />),
  column<Template>(common('status'), (template) => (
    <>
      {stateOf(template)} {muted(`v${template.version}`)}
    </>
  )),
  column<Template>(say('In use', '使用中'), ({ inUse }) => (inUse ? `v${inUse}` : muted())),
  actionsColumn<Template>((template) => (
    <>
      <Approve {...template} />
      <EditButton name={template.name} needs="operator" />
      {template.inUse && <Retire reference={template.name} />}
    </>
  )),
];

const versionsOf = ({ name, versions }: Template) => (
  <PlainTable
    rowKey="version"
    showHeader={false}
    columns={VERSION_COLUMNS}
    dataSource={versions.map((one) => ({ ...one, name })).reverse()}
  />
);

export function Templates() {
  const query = api.useQuery('get', '/v1/templates');
  const [{ add, edit }, setEditing] = useEditing();
  const template = query.data?.items.find(({ name }) => name === edit);
  const isOpen = useCan('operator') && (add ?? template);
  return (
    <Panel
      hint={say(
        'Operators write templates, and administrators approve them. A send gets the newest approved version.',
        '操作员编写模板，管理员审核。发送时使用最新的已审核版本。',
      )}
      action={<AddButton needs="operator">{say('Add a template', '添加模板')}</AddButton>}
    >
      <PagedTable
        query={query}
        rowKey="name"
        columns={COLUMNS}
        empty={say('No templates yet', '还没有模板')}
        expandable={{ expandedRowRender: versionsOf, rowExpandable: ({ versions }) => versions.length > 1 }}
      />
      {isOpen && <TemplateForm template={template} onClose={() => setEditing({ add: undefined, edit: undefined })} />}
    </Panel>
  );
}
