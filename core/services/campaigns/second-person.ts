import type { Campaign } from '../../domain/campaign';
import { timeOfId } from '../../domain/message-id';
import { Refusal } from '../../domain/refusal';
import { readPeopleBehind } from '../../store/actors';
import type { Queryable } from '../../store/database';

/** A second name is not a second person: an author could have made the key, or used the user's link. */
export async function requireSecondPerson(db: Queryable, { id, authors }: Campaign, approver: string): Promise<void> {
  const writers = await readPeopleBehind(db, authors, timeOfId(id));
  const approvers = await readPeopleBehind(db, [approver], timeOfId(id));
  if (!approvers.some((person) => writers.includes(person))) return;
  throw new Refusal(
    'second_person_required',
    'Whoever made or changed a campaign cannot approve it, nor can a key of theirs or a user whom they have since invited or reset',
  );
}
