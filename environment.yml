name: scaling-course
channels:
  - conda-forge
  - nodefaults
# Narrower than pyproject.toml, so that Binder builds the same environment each time.
dependencies:
  # Binder reads the Python version only in this form.
  - python=3.12
  - pip
  - beautifulsoup4>=4.15,<4.16
  - charset-normalizer>=3.5,<3.6
  - contourpy>=1.3,<1.5
  - filelock>=4.2,<5
  - ipython>=9.17,<9.20
  - ipywidgets>=8.1.9,<8.2
  - jinja2>=3.1.6,<3.2
  - joblib>=1.6,<1.7
  - jupyter_core>=5.9,<6
  - jupyterlab>=4.6,<4.8
  - latex2mathml>=3.77,<3.82
  - markdown-it-py>=4.2,<4.5
  - markupsafe>=3.0,<3.1
  - matplotlib-base>=3.11,<3.12
  - mdit-py-plugins>=0.6.1,<0.9
  - msgspec>=0.21,<0.24
  - nbconvert>=7.17,<7.19
  - nbformat>=5.11,<5.12
  - nbgrader>=0.9.5,<0.10
  - numpy>=2.4,<2.6
  - pandas>=3.0,<3.2
  - pathvalidate>=3.3,<3.4
  - pillow>=12.3,<13.1
  - platformdirs>=4.2.2,<5
  - psutil>=7.0,<8
  - pygments>=2.21,<2.22
  - python-dateutil>=2.9,<5
  - pyyaml>=6.0.1,<7
  - scikit-learn>=1.9,<1.10
  - scipy>=1.17,<1.19
  - sqlalchemy>=2.1,<2.2
  - tqdm>=4.70,<4.71
  - traitlets>=5.16,<5.17
  - typst-py>=0.15.1,<0.16
  # conda-forge lacks these, or has no version that fits the rest.
  - pip:
      - docutils>=0.22,<0.23
      - furo>=2025.12.19,<2027
      - myst-parser>=5.2,<5.3
      - sphinx>=9.0,<9.2
      - sphinx-revealjs>=3.2.1,<3.3
      - tzdata>=2025.2
