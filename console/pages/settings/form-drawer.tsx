import { Button, Drawer, Flex, Form, type FormInstance } from 'antd';
import { useState, type ReactNode } from 'react';
import { common, REQUIRED, useAction } from '../../kit';
import type { Field, Section, Values } from './fields';

/** The form clears an earlier refusal only from a field that it checks. */
const ALWAYS_CHECKED = { validator: () => Promise.resolve() };

function Fields({ fields }: { fields: Field[] }) {
  return (
    <div className="fields">
      {fields.map(({ name, label, control, hint, required, rules = [], wide }) => (
        <Form.Item
          key={name}
          name={name}
          label={label}
          extra={hint}
          className={wide ? 'whole' : undefined}
          rules={[ALWAYS_CHECKED, ...(required ? REQUIRED : []), ...rules]}
        >
          {control}
        </Form.Item>
      ))}
    </div>
  );
}

interface Props {
  title: string;
  form: FormInstance<Values>;
  initial: Values;
  sections: Section[];
  save: (values: Values) => Promise<unknown>;
  onClose: () => void;
  okText?: string;
  /** Under the fields. */
  children?: ReactNode;
}

export function FormDrawer({ title, form, initial, sections, save, onClose, okText, children }: Props) {
  const saving = useAction((values: Values) => save(values).then(onClose), { form, done: common('saved') });
  const [unfolded, setUnfolded] = useState<string[]>([]);
  function showFault(): void {
    const [fault] = form.getFieldsError().filter(({ errors }) => errors.length > 0);
    const section = sections.find(({ fields }) => fields.some(({ name }) => name === fault?.name[0]));
    if (!fault || !section) return;
    setUnfolded([...unfolded, section.title ?? '']);
    setTimeout(() => form.scrollToField(fault.name, { block: 'center', focus: true }));
  }
  return (
    <Drawer
      open
      size={640}
      title={title}
      onClose={onClose}
      mask={{ closable: false }}
      footer={
        <Flex justify="end" gap={8}>
          <Button onClick={onClose}>{common('cancel')}</Button>
          <Button type="primary" htmlType="submit" form="setting" loading={saving.isPending}>
            {okText ?? common('save')}
          </Button>
        </Flex>
      }
    >
      <Form
        name="setting"
        className="setting"
        layout="vertical"
        form={form}
        initialValues={initial}
        onFinish={(values) => saving.mutate(values, { onError: showFault })}
        onFinishFailed={showFault}
      >
        {sections.map(({ title = '', folded, fields }) =>
          folded ? (
            <details
              key={title}
              open={unfolded.includes(title)}
              onToggle={({ newState }) =>
                setUnfolded((titles) => [
                  ...titles.filter((one) => one !== title),
                  ...(newState === 'open' ? [title] : []),
                ])
              }
            >
              <summary>{title}</summary>
              <Fields fields={fields} />
            </details>
          ) : (
            <section key={title}>
              {title && <h3>{title}</h3>}
              <Fields fields={fields} />
            </section>
          ),
        )}
        {children}
      </Form>
    </Drawer>
  );
}
