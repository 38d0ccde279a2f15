import { Navigate, Route, Routes } from 'react-router';
import { useCan } from '../../kit';
import { EditPage, Editor } from './editor';
import { PipelineList } from './list';
import { PipelinePage } from './pipeline';
import { RunPage } from './run';
import './style.css';

export default function Pipelines() {
  const away = useCan('admin') ? undefined : <Navigate to="/pipelines" replace />;
  return (
    <Routes>
      <Route index element={<PipelineList />} />
      {/* No pipeline's name begins with an underscore. */}
      <Route path="_new" element={away ?? <Editor />} />
      <Route path="_edit/:name" element={away ?? <EditPage />} />
      <Route path="runs/:id" element={<RunPage />} />
      <Route path=":name" element={<PipelinePage />} />
    </Routes>
  );
}
