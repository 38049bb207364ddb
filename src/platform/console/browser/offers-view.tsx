import { UriTemplate } from '../../../base/uri-template.js';
import type { Offer, OfferKind } from '../shapes.js';
import { useApi } from './api.js';
import { plainText } from './markdown.js';
import { OfferPage } from './offer-page.js';
import { count, LongList, Pending } from './parts.js';
import { adjust, asQuery, hrefOf, type Place } from './place.js';

const WORDS = {
  resources: { noun: 'resource', label: 'Resources', advice: 'Choose one to read it as an assistant would.' },
  prompts: { noun: 'prompt', label: 'Prompts', advice: 'Choose one to fill it in and see its messages.' },
};

const valuesIn = (uri: string, offer: Offer) => (offer.uri ? new UriTemplate(offer.uri).match(uri) : undefined);

/** The resources, or the prompts, that the chosen viewer is listed. */
export function OffersView({ kind, place }: { kind: OfferKind; place: Place }) {
  const offers = useApi<Offer[]>(`offers/${kind}${asQuery(place)}`);
  const { noun, label, advice } = WORDS[kind];
  const { name, uri, search } = place;
  const chosen = offers.data?.find((it) => (uri ? valuesIn(uri, it) : it.name === name));
  const words = search.toLowerCase().split(/\s+/);
  const found = offers.data?.filter((it) => {
    const text = [it.name, it.title, it.uri, it.description].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const row = (offer: Offer) => (
    <a href={hrefOf({ ...place, name: offer.name, uri: '' })} aria-current={offer === chosen ? 'page' : undefined}>
      <code>{offer.uri ?? offer.name}</code>
      <small className="summary">{offer.title ?? plainText(offer.description)}</small>
    </a>
  );
  return (
    <main className={name || uri ? 'tools opened' : 'tools'}>
      <aside aria-label={label}>
        <search>
          <input
            type="search"
            aria-label={`Search ${kind}`}
            placeholder={`Search ${kind}`}
            value={search}
            onChange={(event) => adjust({ search: event.target.value })}
          />
        </search>
        <div className="found">
          {found ? <LongList key={search} label={label} items={found} row={row} /> : <Pending of={offers} />}
          {found?.length === 0 && <p role="status">No {noun} is listed.</p>}
        </div>
      </aside>
      <article key={`${kind} ${name} ${uri}`}>
        <a className="back" href={hrefOf({ ...place, name: '', uri: '' })}>
          ← All {kind}
        </a>
        {chosen ? (
          <OfferPage offer={chosen} place={place} values={valuesIn(uri, chosen)} />
        ) : name || uri ? (
          <Pending of={offers}>{offers.data && `There is no such ${noun} in this view.`}</Pending>
        ) : (
          offers.data && (
            <div className="empty">
              <h1>{count(offers.data.length, noun)}</h1>
              <p className="soft">{advice} “View as” shows which of them another caller is offered.</p>
            </div>
          )
        )}
      </article>
    </main>
  );
}
