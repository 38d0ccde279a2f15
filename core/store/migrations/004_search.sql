-- Payments that cancel reminders can fill the audit log, and a rare entry must still be found at once.
CREATE INDEX audit_log_at ON audit_log (at);
CREATE INDEX audit_log_actor ON audit_log (actor, id);
CREATE INDEX audit_log_kind ON audit_log (split_part(action, '.', 1), id);
CREATE INDEX audit_log_subject ON audit_log (subject, id);
