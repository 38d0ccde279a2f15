// A message's text or template, as a send and a campaign both ask for it.
import { Form, Input, Select } from 'antd';
import { api } from './api';
import { NameSelect } from './choices';
import { common, defineTexts, REQUIRED } from './texts';

const t = defineTexts({
  template: ['Template', '模板'],
  noTemplate: ['None: write the text', '不使用模板，直接填写内容'],
});

/** The template that a form has chosen, in the version that a send gets. */
export function useTemplate(reference: string | undefined) {
  const [name, pinned] = reference?.split('@') ?? [];
  const { data } = api.useQuery('get', '/v1/templates');
  const template = data?.items.find((one) => one.name === name);
  return template?.versions.find(({ version }) => version === Number(pinned ?? template.inUse));
}

/** The fields `category`, and `template` or `text`. */
export function WordingFields({ hint }: { hint?: string }) {
  const { data } = api.useQuery('get', '/v1/templates');
  const options = data?.items.filter(({ inUse }) => inUse).map(({ name }) => ({ value: name }));
  const chosen = Form.useWatch<string | undefined>('template');
  const template = useTemplate(chosen);
  return (
    <>
      <Form.Item name="category" label={common('category')} rules={REQUIRED}>
        <NameSelect of="category" popupMatchSelectWidth />
      </Form.Item>
      <Form.Item name="template" label={t('template')} hidden={!options?.length && !chosen}>
        <Select allowClear showSearch options={options} placeholder={t('noTemplate')} />
      </Form.Item>
      {chosen ? (
        <p className="bubble">{template?.text}</p>
      ) : (
        <Form.Item name="text" label={common('text')} rules={REQUIRED} extra={hint} preserve={false}>
          <Input.TextArea rows={4} />
        </Form.Item>
      )}
    </>
  );
}
