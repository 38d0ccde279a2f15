import { Form, Radio } from 'antd';
import {
  ActionButton,
  api,
  common,
  formatTime,
  http,
  IN_ROW,
  PagedTable,
  StatusTag,
  Time,
  useMe,
  type Item,
  type Reply,
  type Role,
} from '../../kit';
import { t as shell } from '../../shell/texts';
import { AddButton, EditButton, named, NAME_FIELD, useEditing } from './editor';
import { field, say, type Values } from './fields';
import { FormDrawer } from './form-drawer';
import { actionsColumn, column, muted, Named, Panel, useReveal } from './parts';

type User = Item<'/v1/users'>;

const RIGHTS: Record<Role, string> = {
  viewer: say('Reads, with numbers masked.', '只能查看，手机号脱敏显示。'),
  operator: say(
    'Also sends, stops and exports messages, and runs campaigns and pipelines.',
    '还可发送、停止和导出短信，执行群发和流水线。',
  ),
  admin: say(
    'Also changes settings, keys and users, and reads the audit log.',
    '还可修改设置、密钥和用户，查看审计日志。',
  ),
};
const ROLES = (Object.keys(RIGHTS) as Role[]).map((value) => ({
  value,
  label: <Named name={shell(value)} note={RIGHTS[value]} />,
}));
const INVITING = say('Invite a user', '邀请用户');

function useLink(): (name: string, link: Reply<'/v1/users', 'post'>) => void {
  const reveal = useReveal();
  return (name, { link, expiresAt }) =>
    reveal(
      say(`A link for ${name}`, `${name} 的一次性链接`),
      location.origin + link,
      say(
        `Give it to them alone: whoever opens it chooses the password. It works once, until ${formatTime(expiresAt)}.`,
        `请只交给本人：打开链接即可设置密码。仅可使用一次，${formatTime(expiresAt)} 前有效。`,
      ),
    );
}

function UserForm({ user, onClose }: { user?: User; onClose: () => void }) {
  const [form] = Form.useForm<Values>();
  const showLink = useLink();
  async function save(values: Values): Promise<void> {
    const { name, role } = values as Pick<User, 'name' | 'role'>;
    if (user) await http.PUT('/v1/users/{name}', { ...named(user.name), body: { role } });
    else showLink(name, (await http.POST('/v1/users', { body: { name, role } })).data!);
  }
  const role = field('role', say('Role', '角色'), <Radio.Group vertical options={ROLES} />, {
    wide: true,
    hint: user && say('A new role signs the user out.', '修改角色后，该用户需重新登录。'),
  });
  return (
    <FormDrawer
      {...{ form, save, onClose }}
      title={user ? `${common('edit')} ${user.name}` : INVITING}
      okText={user ? undefined : say('Make the link', '生成链接')}
      initial={{ role: user?.role ?? 'viewer' }}
      sections={[{ fields: user ? [role] : [NAME_FIELD, role] }]}
    />
  );
}

function Actions({ name }: User) {
  const showLink = useLink();
  if (name === useMe().name) return muted(say('You', '当前用户'));
  return (
    <>
      <EditButton name={name} />
      <ActionButton
        {...IN_ROW}
        run={async () => showLink(name, (await http.POST('/v1/users/{name}/reset', named(name))).data!)}
        confirm={{
          title: say(`Reset the password of ${name}?`, `重置 ${name} 的密码？`),
          detail: say(
            'Their password, sessions and any earlier link end at once. You get a new link to give them.',
            '其密码、登录状态和此前的链接立即失效，并生成新的一次性链接。',
          ),
        }}
      >
        {say('Reset password', '重置密码')}
      </ActionButton>
      <ActionButton
        {...IN_ROW}
        danger
        run={() => http.DELETE('/v1/users/{name}', named(name))}
        confirm={{
          title: say(`Delete ${name}?`, `删除 ${name}？`),
          detail: say(
            'They are signed out at once. Their campaigns go on, and keys that they made work until you revoke them.',
            '该用户立即退出登录；其群发照常进行，其创建的密钥需另行吊销。',
          ),
        }}
      >
        {common('delete')}
      </ActionButton>
    </>
  );
}

function standing({ hasPassword, linkExpiresAt }: User) {
  if (hasPassword) return <StatusTag tone="good">{say('Active', '正常')}</StatusTag>;
  if (linkExpiresAt) return <StatusTag tone="waiting">{say('Link not used yet', '待设置密码')}</StatusTag>;
  return <StatusTag tone="idle">{say('No password', '未设密码')}</StatusTag>;
}

const COLUMNS = [
  column<User>(say('User name', '用户名'), ({ name }) => <Named name={name} />),
  column<User>(say('Role', '角色'), ({ role }) => shell(role)),
  column<User>(common('status'), standing),
  column<User>(say('Last signed in', '最近登录'), ({ signedInAt }) => <Time at={signedInAt} />),
  actionsColumn<User>((user) => <Actions {...user} />),
];

export function Users() {
  const query = api.useQuery('get', '/v1/users');
  const [{ add, edit }, setEditing] = useEditing();
  const user = query.data?.items.find(({ name }) => name === edit);
  return (
    <Panel
      hint={say('Each user chooses their own password, with a one-time link.', '每位用户通过一次性链接自行设置密码。')}
      action={<AddButton>{INVITING}</AddButton>}
    >
      <PagedTable query={query} rowKey="name" columns={COLUMNS} empty={say('No users yet', '还没有用户')} />
      {(add ?? user) && <UserForm user={user} onClose={() => setEditing({ add: undefined, edit: undefined })} />}
    </Panel>
  );
}
