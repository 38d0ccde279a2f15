import { Nothing, Page } from '../../kit';

export default function Pipelines() {
  return (
    <Page title="Pipelines">
      <Nothing />
    </Page>
  );
}
