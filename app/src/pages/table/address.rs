//! The table's filters, order and page, as they stand in its address.

use leptos_router::params::ParamsMap;
use skilltree_model::{ScopeFilter, TableColumn, TableFilter, TableQuery};

use crate::links::{address, parameter};

pub const PATH: &str = "/skills";
const DESCENDING: &str = "descending";

pub fn read_query(parameters: &ParamsMap) -> TableQuery {
    TableQuery {
        words: parameter(parameters, "q").unwrap_or_default(),
        scope: parameter(parameters, "scope").unwrap_or_default(),
        category: parameter(parameters, "category"),
        only: parameter(parameters, "only"),
        installed_in: parameter(parameters, "installed"),
        sort: parameter(parameters, "sort").unwrap_or_default(),
        is_descending: parameters.get_str("order") == Some(DESCENDING),
        offset: parameter(parameters, "from").unwrap_or_default(),
    }
}

/// The values of `sort` and `order`, where they are not the default.
pub fn sort_fields(query: &TableQuery) -> (Option<&'static str>, Option<&'static str>) {
    ((query.sort != TableColumn::Name).then_some(query.sort.as_str()), query.is_descending.then_some(DESCENDING))
}

pub fn href(query: &TableQuery) -> String {
    let ((sort, order), from) = (sort_fields(query), query.offset.to_string());
    address(
        PATH,
        &[
            ("q", Some(query.words.as_str()).filter(|words| !words.is_empty())),
            ("only", query.only.map(TableFilter::as_str)),
            ("category", query.category.as_deref()),
            ("scope", (query.scope != ScopeFilter::All).then_some(query.scope.as_str())),
            ("installed", query.installed_in.map(|agent| agent.as_str())),
            ("sort", sort),
            ("order", order),
            ("from", (query.offset > 0).then_some(&from)),
        ],
    )
}
