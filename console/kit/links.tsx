import { DownloadOutlined, ExportOutlined } from '@ant-design/icons';
import { Button, type ButtonProps } from 'antd';
import { api, queryString, type Path } from './api';
import { useCan, type Role } from './me';
import { common } from './texts';

interface DownloadProps extends ButtonProps {
  path: Path;
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  needs?: Role;
}

/** A plain link, so that the browser streams a file of any size to disk. */
export function Download({ path, params = {}, query = {}, needs = 'operator', children, ...button }: DownloadProps) {
  if (!useCan(needs)) return null;
  const address = path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
  return (
    <Button icon={<DownloadOutlined aria-hidden />} href={`${address}?${queryString(query)}`} download {...button}>
      {children ?? common('export')}
    </Button>
  );
}

export function WorkflowLink({ id }: { id: string }) {
  const { data } = api.useQuery('get', '/v1/system', {}, { staleTime: Infinity });
  if (!data?.temporal.ui) return null;
  const [namespace, workflow] = [data.temporal.namespace, id].map(encodeURIComponent);
  return (
    <Button
      icon={<ExportOutlined aria-hidden />}
      href={`${data.temporal.ui}/namespaces/${namespace}/workflows/${workflow}`}
      target="_blank"
    >
      {common('workflow')}
    </Button>
  );
}
