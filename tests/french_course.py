"""A course in French, with a look of its own and some solutions and labs still to come."""

from courses import Course

SETTINGS = """\
project: {type: website, output-dir: _site}
lang: fr
website:
  site-url: https://example.org/cours
  navbar:
    right: [un.qmd, {href: deux.qmd}, trois.qmd]
  sidebar:
    contents:
      - index.qmd
      - section: Premiers pas
        contents: [un.qmd, deux.qmd, trois.qmd]
labsheet:
  title: Apprentissage statistique pour les sciences de la vie
  logo: logo.svg
  colour: "#fffbe0"
  time-zone: Europe/Paris
  words: {hint: Coup de pouce}
  pages: {deux: Règles <du> cours}
  labs:
    un: {title: Les moyennes, solutions: 2999-03-15 14:00, open: [total, choix]}
    trois: {title: Examen surprise, release: never}
"""

SCRIPT = """\
# %% setup
import warnings
import matplotlib.pyplot as plt

# %% donnees
lignes, part = 1250, 0.436179
warnings.warn("prudence")

# %% courbe
plt.figure(figsize=(3, 2))
plt.plot([1, 2], [3, 5])
plt.xlabel("durée");

# %% total
total = lignes * 1

# %% double
### BEGIN SOLUTION
doublement = 2 * part
### END SOLUTION
"""

TEMPLATE = r"""<% call aims() %>
- lire << lignes | number >> lignes, soit $n = << lignes | number >>$ ;
- estimer $\hat p = \frac{<< part >>}{\sqrt{2}} \le \sum_{i=1}^n x_i^2$.
<% endcall %>

## Les données

Elles servent dans cet @exr-total.

<% step "donnees" %>

<% step "courbe", figures=true %>

![](schema.svg){fig-alt="Un schéma noir"}

::: {.panel-tabset}
### Ici

Rien.

### Ailleurs

Un éléphant se cache sous cet onglet.
:::

::: {.callout-note collapse="true"}
Une girafe dort dans ce pli.
:::

## Les exercices

<% exercise "total" %>
Combien de lignes ?

<% hint %>
Comptez.
<% endhint %>
<% check total %>

<% solution %>
<% step "total" %>
Les zèbres comptent avant midi.
<% endsolution %>
<% endexercise %>

<% exercise "choix" %>
Quelle part ?

<% hint %>
Lisez.
<% endhint %>
<% hint %>
Relisez.
<% endhint %>
<% check part, prompt="La part" %>
<% check 0.5, prompt="La moitié", choices=[0.25, 0.5] %>

<% solution %>
Voyez plus haut : << part >>.
<% endsolution %>
<% endexercise %>

<% step "double" %>
"""

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="40">'
    '<rect x="4" y="10" width="{}" height="20" fill="{}"/></svg>'
)


def lay_out_in_french(root):
    course = Course(root)
    course.write("_quarto.yml", SETTINGS)
    course.write("logo.svg", _SVG.format(600, 590, "white"))
    course.write("schema.svg", _SVG.format(120, 110, "black"))
    course.write("analysis/labs/un.py", SCRIPT)
    course.write("templates/un.qmd.jinja", TEMPLATE)
    course.write("templates/deux.qmd.jinja", "Soyez à l’heure.\n")
    course.write("analysis/labs/trois.py", "")
    course.write("templates/trois.qmd.jinja", "Chut.\n")
    return course
