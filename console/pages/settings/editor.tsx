// Adding, changing and removing a named setting of any kind.
import { PlusOutlined } from '@ant-design/icons';
import { useQuery } from '@tanstack/react-query';
import { Button, Drawer, Form } from 'antd';
import {
  ActionButton,
  Can,
  common,
  http,
  IN_ROW,
  Loaded,
  Nothing,
  refusalOf,
  useCan,
  useFilters,
  type Reply,
} from '../../kit';
import { field, say, text, valuesOf, withChanges, type Section, type Values } from './fields';
import { FormDrawer } from './form-drawer';

type Kind = keyof Reply<'/v1/settings'>;

/** Every kind has the same routes, so one of them stands in for the types. */
const pathOf = (kind: Kind) => `/v1/${kind}/{name}` as '/v1/holds/{name}';

export const named = (name: string) => ({ params: { path: { name } } });

/** The export has each setting just as a PUT takes it, without the figures that are shown beside it. */
async function readStored(kind: Kind, name: string): Promise<Values | null> {
  const all = ((await http.GET('/v1/settings')).data?.[kind] ?? {}) as Record<string, Values>;
  return Object.hasOwn(all, name) ? (all[name] ?? null) : null;
}

export const NAME_FIELD = field('name', common('name'), text(), {
  required: true,
  rules: [
    {
      pattern: /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u,
      message: say('Use letters, digits, dots, dashes or underscores', '只能包含汉字、字母、数字、点、短横线和下划线'),
    },
  ],
});

export const nameTaken = () => refusalOf('name', say('This name is in use', '该名称已存在'));

interface EditorProps {
  kind: Kind;
  /** The title for a new one. */
  adding: string;
  /** `stored` is undefined for a new one. */
  sections: (values: Values, stored?: Values) => Section[];
  /** What the API needs, whatever the form leaves empty. */
  least?: Values;
  /** For a kind that has one setting, under this name. */
  only?: string;
  onAdded?: (name: string, reply: unknown) => void;
}

function SettingForm(props: EditorProps & { name?: string; stored?: Values; onClose: () => void }) {
  const { kind, adding, name, stored, least, only, onAdded, onClose } = props;
  const [form] = Form.useForm<Values>();
  const watched = Form.useWatch<Values | undefined>([], form);
  const fieldsFor = (values: Values) => props.sections(values, stored).flatMap(({ fields }) => fields);
  const initial = valuesOf(fieldsFor(stored ?? {}), stored);
  const [first, ...rest] = props.sections({ ...initial, ...watched }, stored);
  const sections = [{ ...first, fields: [...(name ? [] : [NAME_FIELD]), ...(first?.fields ?? [])] }, ...rest];

  async function save({ name: given, ...values }: Values): Promise<void> {
    const target = name ?? String(given);
    const present = await readStored(kind, target);
    if (present && !name) throw nameTaken();
    const body = {
      ...least,
      ...(present ? withChanges(present, initial, values) : withChanges(stored ?? {}, {}, values)),
    };
    const { data } = await http.PUT(pathOf(kind), { ...named(target), body });
    if (!present) onAdded?.(target, data);
  }
  const title = name && !only ? `${common('edit')} ${name}` : adding;
  return <FormDrawer {...{ title, form, initial, sections, save, onClose }} />;
}

function StoredForm(props: EditorProps & { name: string; onClose: () => void }) {
  const { kind, name, only, onClose } = props;
  // Read once as the form opens, and never from an earlier visit.
  const query = useQuery({
    queryKey: ['stored', kind, name],
    queryFn: () => readStored(kind, name),
    staleTime: 'static',
    gcTime: 0,
  });
  if (query.data || (only && query.isSuccess)) return <SettingForm {...props} stored={query.data ?? undefined} />;
  if (query.isPending) return null;
  return (
    <Drawer open title={name} onClose={onClose}>
      <Loaded query={query}>{() => <Nothing text={say('It has been removed', '该项已被删除')} />}</Loaded>
    </Drawer>
  );
}

/** Which form is open lives in the address. */
export const useEditing = () => useFilters(['add', 'edit']);

export function Editor(props: EditorProps) {
  const [{ add, edit }, setEditing] = useEditing();
  if (!useCan('admin')) return null;
  const onClose = () => setEditing({ add: undefined, edit: undefined });
  if (edit) return <StoredForm key={edit} {...props} name={props.only ?? edit} onClose={onClose} />;
  return add ? <SettingForm {...props} onClose={onClose} /> : null;
}

export function AddButton({ children, needs = 'admin' }: { children: string; needs?: 'operator' | 'admin' }) {
  const [, setEditing] = useEditing();
  return (
    <Can role={needs}>
      <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setEditing({ add: '1' })}>
        {children}
      </Button>
    </Can>
  );
}

export function EditButton({ name, needs = 'admin' }: { name: string; needs?: 'operator' | 'admin' }) {
  const [, setEditing] = useEditing();
  return (
    <Can role={needs}>
      <Button {...IN_ROW} onClick={() => setEditing({ edit: name })}>
        {common('edit')}
      </Button>
    </Can>
  );
}

/** For a kind that has one setting. */
export function EditDefaultButton() {
  const [, setEditing] = useEditing();
  return (
    <Can role="admin">
      <Button type="primary" onClick={() => setEditing({ edit: 'default' })}>
        {common('edit')}
      </Button>
    </Can>
  );
}

interface RemoveProps {
  kind: Kind;
  name: string;
  detail: string;
  count?: number | (() => Promise<number>);
  atMost?: boolean;
}

export function EditAndRemove({ kind, name, detail, count, atMost }: RemoveProps) {
  return (
    <>
      <EditButton name={name} />
      <ActionButton
        {...IN_ROW}
        danger
        needs="admin"
        run={() => http.DELETE(pathOf(kind), named(name))}
        done={say('Deleted', '已删除')}
        confirm={{ title: say(`Delete ${name}?`, `删除 ${name}？`), detail, count, atMost }}
      >
        {common('delete')}
      </ActionButton>
    </>
  );
}
