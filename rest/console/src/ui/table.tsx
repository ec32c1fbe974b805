import type { ComponentChildren } from 'preact';
import type { Parameters } from '../api/client';
import type { Page } from '../api/types';
import { number } from '../lib/format';
import { type Resource, useGet } from '../lib/resource';
import { hrefWith, place } from '../lib/router';
import { Empty, Loaded } from './basics';

export interface Column<Row> {
  title: string;
  /** Stands in the head instead of the title. */
  head?: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
  kind?: 'number' | 'wide' | 'actions' | 'select';
}

interface TableProps<Row> {
  columns: Column<Row>[];
  /** Needed for rows that have no `id`. */
  keyOf?: (row: Row) => string;
  empty: ComponentChildren;
}

export function Table<Row extends object>({ rows, columns, keyOf, empty }: TableProps<Row> & { rows: Row[] }) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, head, kind }) => (
              <th key={title} scope="col" class={kind}>
                {head ?? <span>{title}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf?.(row) ?? ('id' in row ? row.id : undefined)}>
              {columns.map(({ title, cell, kind }) => (
                <td key={title} class={kind} data-title={title}>
                  {kind === 'actions' ? <div class="buttons">{cell(row)}</div> : <div>{cell(row)}</div>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export interface Paged<Row> extends Resource<Page<Row>> {
  /** The URL's parameter that holds the page's number. */
  name: string;
  page: number;
  size: number;
  /** The total goes only as far as this page, so far. */
  isCounting?: boolean;
}

const pageSize = 25;

export const usePageNumber = (name: string) => Math.max(1, Math.floor(Number(place.use().query[name])) || 1);

/** The page of a list that the URL asks for. */
export function usePage<Row>(target: string, parameters: Parameters, name = 'page', size = pageSize): Paged<Row> {
  const page = usePageNumber(name);
  return { ...useGet<Page<Row>>(target, { ...parameters, start: (page - 1) * size, size }), name, page, size };
}

/** As `usePage`, for rows that are here already. */
export function usePageOf<Row>(rows: Row[], name: string): Paged<Row> {
  const page = usePageNumber(name);
  return {
    data: { data: rows.slice((page - 1) * pageSize, page * pageSize), total: rows.length },
    name,
    page,
    size: pageSize,
  };
}

/** As `usePage`, for a list that can take a while to count: its rows show first, and its total follows. */
export function usePageBeforeTotal<Row>(target: string, parameters: Parameters): Paged<Row> {
  const rows = usePage<Row>(target, { ...parameters, skipCount: true });
  const count = useGet<Page<Row>>(target, { ...parameters, size: 0 });
  const data = rows.data && { ...rows.data, total: Math.max(rows.data.total, count.data?.total ?? 0) };
  return { ...rows, data, error: rows.error ?? count.error, isCounting: !count.data };
}

export function Pager({ of, total }: { of: Omit<Paged<unknown>, 'data'>; total: number }) {
  const { name, page, size, isCounting } = of;
  const last = Math.max(1, Math.ceil((isCounting ? total + 1 : total) / size));
  const shown = `${number((page - 1) * size + 1)}–${number(Math.min(page * size, total))}`;
  if (page === 1 && last === 1) return null;
  const link = (label: string, to: number, isOffered: boolean) =>
    isOffered && (
      <a class="button" href={hrefWith({ [name]: to > 1 ? to : '' })}>
        {label}
      </a>
    );
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">{page <= last && (isCounting ? shown : `${shown} of ${number(total)}`)}</span>
      {link('Previous', Math.min(page - 1, last), page > 1)}
      {link('Next', page + 1, page < last)}
    </nav>
  );
}

export function PagedTable<Row extends object>({ from, empty, ...table }: TableProps<Row> & { from: Paged<Row> }) {
  return (
    <Loaded from={from}>
      {({ data, total }) => (
        <>
          <Table rows={data} empty={total > 0 ? 'This page is past the end of the list.' : empty} {...table} />
          <Pager of={from} total={total} />
        </>
      )}
    </Loaded>
  );
}
