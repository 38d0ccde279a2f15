import { Card, Tag } from 'antd';
import { Link } from 'react-router';
import { ActionButton, api, common, DialogButton, http, PagedTable, Toolbar, useCategoryName } from '../../kit';
import { GeneralRulesDialog, RuleDialog, takesAccounts } from './rule-forms';
import { actionText, t } from './texts';

export function Keywords() {
  const query = api.useQuery('get', '/v1/keywords');
  const general = api.useQuery('get', '/v1/inbound-rules').data?.items;
  const categoryName = useCategoryName();
  const taken = query.data?.items.map(({ name }) => name);
  const actions = (
    <>
      <DialogButton
        needs="admin"
        disabled={!general}
        dialog={(close) => <GeneralRulesDialog rules={general?.[0]} close={close} />}
      >
        {t('generalRules')}
      </DialogButton>
      <DialogButton
        needs="admin"
        type="primary"
        disabled={!taken}
        dialog={(close) => <RuleDialog taken={taken} close={close} />}
      >
        {t('addRule')}
      </DialogButton>
    </>
  );
  return (
    <Card className="flush">
      <Toolbar actions={actions}>
        <span className="muted">{t('keywordsHint')}</span>
      </Toolbar>
      <PagedTable
        query={query}
        rowKey="name"
        empty={t('noKeywords')}
        columns={[
          {
            title: common('name'),
            render: (_, { name, description }) => (
              <>
                <Link to={`/inbox?keyword=${name}`}>{name}</Link>
                <div className="muted">{description}</div>
              </>
            ),
          },
          {
            title: t('words'),
            render: (_, { words }) => (
              <div className="row" style={{ gap: 4, maxWidth: 220 }}>
                {words.map((word) => (
                  <Tag key={word}>{word}</Tag>
                ))}
              </div>
            ),
          },
          {
            title: t('action'),
            render: (_, { action, source, category }) => (
              <>
                {actionText(action)}
                <div className="muted">{category ? categoryName(category) : source}</div>
              </>
            ),
          },
          {
            title: t('serves'),
            render: (_, rule) => t(takesAccounts(rule.action) && !rule.public ? 'bound' : 'anyone'),
          },
          {
            title: t('reply'),
            render: (_, { text, template, url }) => (
              <span className="clip" title={text}>
                {text ?? template ?? url}
              </span>
            ),
          },
          {
            align: 'right',
            render: (_, rule) => (
              <>
                <DialogButton
                  needs="admin"
                  type="link"
                  size="small"
                  dialog={(close) => <RuleDialog rule={rule} close={close} />}
                >
                  {common('edit')}
                </DialogButton>
                <ActionButton
                  danger
                  needs="admin"
                  type="link"
                  size="small"
                  confirm={{
                    title: t('deleteRule', { name: rule.name }),
                    detail: t('deleteRuleDetail', { words: rule.words.join(' / ') }),
                  }}
                  run={() => http.DELETE('/v1/keywords/{name}', { params: { path: { name: rule.name } } })}
                >
                  {common('delete')}
                </ActionButton>
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}
