import { Button, Form } from 'antd';
import { useState } from 'react';
import { ActionButton, api, common, http, IN_ROW, PagedTable, Time, type Item } from '../../kit';
import { named, NAME_FIELD, nameTaken } from './editor';
import { say, type Values } from './fields';
import { FormDrawer } from './form-drawer';
import { actionsColumn, column, listed, Named, Panel, useReveal } from './parts';

type Key = Item<'/v1/keys'>;

const ADDING = say("Add an administrator's key", '添加管理密钥');

function KeyForm({ make, onClose }: { make: (name: string) => Promise<void>; onClose: () => void }) {
  const [form] = Form.useForm<Values>();
  async function save({ name }: Values): Promise<void> {
    if ((await http.GET('/v1/keys')).data?.items.some((key) => key.name === name)) throw nameTaken();
    await make(String(name));
  }
  return <FormDrawer {...{ form, save, onClose }} title={ADDING} initial={{}} sections={[{ fields: [NAME_FIELD] }]} />;
}

export function AdminKeys() {
  const query = api.useQuery('get', '/v1/keys');
  const [adding, setAdding] = useState(false);
  const reveal = useReveal();
  async function make(name: string): Promise<void> {
    reveal(say(`The key ${name}`, `密钥 ${name}`), (await http.PUT('/v1/keys/{name}', named(name))).data!.key);
  }
  const detail = say('The present key stops working at once.', '现有密钥将立即失效。');
  const columns = [
    column<Key>(common('name'), ({ name }) => <Named name={name} />),
    column<Key>(say('Made by', '创建人'), ({ madeBy }) => listed(madeBy, say('The platform', '平台'))),
    column<Key>(say('Made', '创建时间'), ({ createdAt }) => <Time at={createdAt} />),
    // The platform's own key is a process setting.
    actionsColumn<Key>(
      ({ name }) =>
        name !== 'admin' && (
          <>
            <ActionButton
              {...IN_ROW}
              run={() => make(name)}
              confirm={{ title: say(`Replace ${name}?`, `更换 ${name}？`), detail }}
            >
              {say('Replace', '更换')}
            </ActionButton>
            <ActionButton
              {...IN_ROW}
              danger
              run={() => http.DELETE('/v1/keys/{name}', named(name))}
              confirm={{ title: say(`Revoke ${name}?`, `吊销 ${name}？`), detail }}
            >
              {say('Revoke', '吊销')}
            </ActionButton>
          </>
        ),
    ),
  ];
  return (
    <Panel
      title={say("Administrators' keys", '管理密钥')}
      hint={say('For scripts and the command line. Each has every right.', '供脚本和命令行使用，拥有全部权限。')}
      action={<Button onClick={() => setAdding(true)}>{ADDING}</Button>}
    >
      <PagedTable query={query} rowKey="name" columns={columns} />
      {adding && <KeyForm make={make} onClose={() => setAdding(false)} />}
    </Panel>
  );
}
